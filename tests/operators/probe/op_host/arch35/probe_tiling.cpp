#error "a source for another chip is never compiled"
