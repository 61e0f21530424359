/* Threads with the stack that the deepest input is promised to fit in. */
#ifndef SIZEVARS_TESTS_SMALL_STACK_H
#define SIZEVARS_TESTS_SMALL_STACK_H

#include <pthread.h>

#include "support/check.h"

/* Sanitized frames have red zones, and unoptimised ones a slot for every value. TSan keeps 800 KB of its
 * own there. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__OPTIMIZE__)
enum { STACK_BYTES = 8 * SV_STACK_BYTES };
#else
enum { STACK_BYTES = SV_STACK_BYTES };
#endif

static inline pthread_t start_on_small_stack(void *(*work)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, work, argument), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

#endif
