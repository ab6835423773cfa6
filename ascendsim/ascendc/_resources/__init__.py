"""Who hands out local memory: `TPipe`, the queues and the allocators."""
