package io.sluice.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Statements that are sent together, in one round trip. */
final class Script {
    final List<String> statements = new ArrayList<>();
    final List<@Nullable Object> arguments = new ArrayList<>();

    void add(String sql, @Nullable Object... values) {
        statements.add(sql);
        Collections.addAll(arguments, values);
    }

    void addAll(Script more) {
        statements.addAll(more.statements);
        arguments.addAll(more.arguments);
    }

    int size() {
        return statements.size();
    }

    String sql() {
        return size() == 1 ? statements.getFirst() : String.join(";\n", statements);
    }
}
