package io.sluice.batch;

import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Adds up fields of items, exactly. */
final class Sums {
    /** Bounded, since adding 1e999999999 to 1 would fill the heap. */
    private static final Pattern NUMBER = Pattern.compile("-?[0-9]{1,100}(?:\\.[0-9]{1,100})?(?:[eE][-+]?[0-9]{1,3})?");

    private final Map<String, BigDecimal> totals = new LinkedHashMap<>();

    Sums(List<String> fields) {
        fields.forEach(field -> totals.put(field, BigDecimal.ZERO));
    }

    /** Returns false if the item lacks one of the numbers. That field then has no total. */
    boolean add(Json item) {
        JsonView view = JsonView.of(item);
        return !totals.entrySet().removeIf(total -> {
            BigDecimal value = number(view, total.getKey());
            if (value != null) {
                total.setValue(total.getValue().add(value));
            }
            return value == null;
        });
    }

    Map<String, BigDecimal> totals() {
        return totals;
    }

    private static @Nullable BigDecimal number(JsonView item, String field) {
        try {
            JsonView value = item.find(field);
            return value != null
                            && !value.isAmbiguous()
                            && NUMBER.matcher(value.text()).matches()
                    ? new BigDecimal(value.text())
                    : null;
        } catch (JacksonException unreadableKey) {
            return null;
        }
    }
}
