"""One package for each form in which a kernel arrives.

Each gives `launch` a `host.launchable.Launchable`, and the machine a `pipes.frontend.FrontEnd`.
"""
