// QProcess starts a child in its parent's memory, which ThreadSanitizer's runtime does not survive.
// This takes the place of its clone(), and gives the child a copy.
#include <linux/sched.h>

extern "C" {

using Clone = int(int (*run)(void *), void *stack, int flags, void *argument, int *parentId,
                  void *threadData, int *childId);
Clone __interceptor_clone;

int clone(int (*run)(void *), void *stack, int flags, void *argument, int *parentId,
          void *threadData, int *childId)
{
    return __interceptor_clone(run, stack, flags & ~CLONE_VM, argument, parentId, threadData,
                               childId);
}
}
