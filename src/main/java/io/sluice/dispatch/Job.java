package io.sluice.dispatch;

import io.sluice.function.Call;
import io.sluice.function.Task;

/**
 * A claim in its runner's hands.
 *
 * @param cap the most calls that its batch may have at once
 * @param startBy on the runner's clock
 */
record Job(Claim claim, Task task, String backend, Call call, int cap, int priority, long startBy) {
    int bytes() {
        return call.item().bytes().length + task.bytesPerCall();
    }
}
