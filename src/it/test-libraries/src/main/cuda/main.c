int shipped(void) { return 0; }
