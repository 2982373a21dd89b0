package io.sluice.batch;

import io.sluice.function.Field;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import io.sluice.queue.ComparedFields;
import java.util.Set;

/** What a batch's function says about when two uploads, or two items, are the same. */
final class SamePayment {
    private static final Set<String> TYPES_THAT_SAY = Set.of("http", "sleep", "nag");
    private static final String UNUSED_FIELD = "\"sluice unused field\":\"\"";

    private SamePayment() {}

    /** An Idempotency-Key is no help, since a new batch has new ones. Nothing is known of a command or a plug-in. */
    static boolean harmsIfRepeated(Json function, Task task) {
        JsonView type = JsonView.of(function).find("type");
        return type == null
                || !TYPES_THAT_SAY.contains(type.text())
                || task.terms().effect() == Terms.Effect.ONCE_ONLY
                || task.terms().idempotentFor() != null;
    }

    /**
     * The fields that the task names, unless it also sends the whole item. That shows in a call which changes when the
     * item gains a field.
     */
    static ComparedFields fields(Task task, Json sample) {
        JsonView item = JsonView.of(sample);
        if (task.fields().isEmpty() || !item.isObject() || item.members().isEmpty()) {
            return ComparedFields.WHOLE_ITEM;
        }
        Json wider = Json.of("{" + UNUSED_FIELD + "," + item.json().substring(1));
        return task.preview(sample).equals(task.preview(wider))
                ? new ComparedFields(
                        task.fields().stream().map(Field::path).distinct().toList())
                : ComparedFields.WHOLE_ITEM;
    }
}
