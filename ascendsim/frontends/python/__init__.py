"""The Python front end: a kernel is a function, which runs in its core's greenlet."""
