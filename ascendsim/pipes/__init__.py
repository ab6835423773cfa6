"""Everything that knows about time: scalar units, queues, flags, GM and costs."""
