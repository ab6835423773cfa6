"""The Matmul library: a tiled product on a cube core, lowered to the basic instructions."""
