#include "it_Answer.h"

int back(void);

JNIEXPORT jint JNICALL Java_it_Answer_value(JNIEnv *env, jclass type) { return back() + 2; }
