int part() { return 40; }
