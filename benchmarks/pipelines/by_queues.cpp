// y = |x| + x, in the three stages of the vendor's samples.
constexpr int TILE = 2048, TILES = 8;

class Stages {
public:
    __aicore__ inline void Process(__gm__ half* x, __gm__ half* y) {
        input.SetGlobalBuffer(x);
        output.SetGlobalBuffer(y);
        pipe.InitBuffer(tiles, 2, 2 * TILE);
        pipe.InitBuffer(sums, 2, 2 * TILE);
        for (int i = 0; i < TILES; ++i) {
            CopyIn(i);
            Compute();
            CopyOut(i);
        }
    }

private:
    __aicore__ inline void CopyIn(int i) {
        auto tile = tiles.AllocTensor<half>();
        DataCopy(tile, input[i * TILE], TILE / 2);
        DataCopy(tile[TILE / 2], input[i * TILE + TILE / 2], TILE / 2);
        tiles.EnQue(tile);
    }

    __aicore__ inline void Compute() {
        auto tile = tiles.DeQue<half>();
        auto sum = sums.AllocTensor<half>();
        Abs(sum, tile, TILE);
        Add(sum, sum, tile, TILE);
        sums.EnQue(sum);
        tiles.FreeTensor(tile);
    }

    __aicore__ inline void CopyOut(int i) {
        auto sum = sums.DeQue<half>();
        DataCopy(output[i * TILE], sum, TILE / 2);
        DataCopy(output[i * TILE + TILE / 2], sum[TILE / 2], TILE / 2);
        sums.FreeTensor(sum);
    }

    GlobalTensor<half> input, output;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> tiles;
    TQue<TPosition::VECOUT, 1> sums;
};

__global__ __vector__ void pipeline(__gm__ half* x, __gm__ half* y) {
    Stages stages;
    stages.Process(x, y);
}
