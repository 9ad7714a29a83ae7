struct Point { float x, y; };
