package io.sluice.faults.soak;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The keys that are contended for. Batch items use the accounts and vaults, and only requests use the jobs. */
final class Keys {
    static final String ACCOUNT = "account-";
    static final String VAULT = "vault-";
    static final String JOB = "job-";
    private static final int OF_EACH = 10;

    private Keys() {}

    static String any(String kind, Random random) {
        return kind + random.nextInt(OF_EACH);
    }

    static List<String> all() {
        return Stream.of(ACCOUNT, VAULT, JOB)
                .flatMap(kind -> IntStream.range(0, OF_EACH).mapToObj(number -> kind + number))
                .toList();
    }
}
