package io.sluice.store;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a transaction has taken for granted before it passed the gate. The {@link Gate} checks it. */
final class Assumptions {
    /** The names whose rows no other replica has changed since this one last passed the gate. */
    final List<String> unchanged = new ArrayList<>();

    /** The queries that find nothing, each with its parameters. */
    final Map<Bulk, List<Bulk.Values>> noRows = new HashMap<>();
}
