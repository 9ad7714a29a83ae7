#define _GNU_SOURCE
#include <dlfcn.h>
#include "it_Answer.h"

int api_listed(void) { return 0; }
int not_listed(void) { return 0; }

/* 10 if the listed symbol is exported, plus 1 if the other is. */
JNIEXPORT jint JNICALL Java_it_Answer_value(JNIEnv *env, jclass type) {
  return 10 * (dlsym(RTLD_DEFAULT, "api_listed") != 0) + (dlsym(RTLD_DEFAULT, "not_listed") != 0);
}
