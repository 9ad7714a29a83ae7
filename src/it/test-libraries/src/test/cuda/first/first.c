int first(void) { return FIRST; }
