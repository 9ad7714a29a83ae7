int back(void) { return 40; }
