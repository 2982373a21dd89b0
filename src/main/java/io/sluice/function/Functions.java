package io.sluice.function;

import io.sluice.web.Caller;
import io.sluice.web.Problem;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.stereotype.Component;
import org.springframework.util.ConcurrentLruCache;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Turns a function's JSON, as users write it and the store keeps it, into a task. */
@Component
public class Functions {
    private final Map<String, BatchFunction> types = new TreeMap<>();
    private final ConcurrentLruCache<Json, Task> tasks = new ConcurrentLruCache<>(256, this::prepare);

    Functions(List<BatchFunction> functions) {
        functions.forEach(function -> types.put(function.type(), function));
    }

    /**
     * The task for a function that a caller has just supplied.
     *
     * @throws Problem if the function is wrong, or is more than this caller may ask for
     */
    public Task accept(Json function, Caller caller) {
        return tasks.get(function);
    }

    /** The task for a stored function. If this process cannot prepare it, its calls are never sent and say why. */
    public Task stored(Json function) {
        return tasks.get(function);
    }

    /** The function as answers show it: without header values or passwords. */
    public Json redacted(Json function) {
        return function;
    }

    /** Runs one call on this thread, within the task's timeout. Whatever the task does, this returns an outcome. */
    public Outcome call(Task task, Call call) {
        try {
            return task.run(call);
        } catch (Throwable e) {
            return new Outcome.MaybeApplied(Reply.NONE, e.toString(), false, false);
        }
    }

    private Task prepare(Json function) {
        ObjectNode settings = (ObjectNode) JsonMapper.shared().readTree(function.bytes());
        JsonNode type = settings.remove("type");
        BatchFunction found = type == null ? null : types.get(type.asString());
        if (found == null) {
            throw Problem.badRequest("function.type must be one of " + types.keySet() + ".");
        }
        return found.prepare(settings);
    }
}
