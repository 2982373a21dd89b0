package io.sluice.bench;

import java.time.Duration;
import java.util.stream.DoubleStream;

/** Plain, form and signed calls side by side. Their batches take turns, so that a drift in speed touches all alike. */
final class RequestKinds {
    static final String SECRET = "bench";
    static final String FORM_SHARE = "form, share of plain";
    static final String SIGNED_SHARE = "signed, share of plain";

    private static final int BATCH = 20_000;
    private static final String FORM = """
            "bodyType":"form","body":{"id":"{id}","account":"{account}","amount":"{minor:amount}"},""";
    private static final String SIGNED = """
            "headers":{"Signature":"t={request:timestamp},v1={request:signature}"},
            "sign":{"algorithm":"hmac-sha256","secret":"%s","text":"{request:timestamp}.{request:body}"},""".formatted(SECRET);

    private RequestKinds() {}

    static void sideBySide(Trial trial) {
        try (SluicePool plain = pool(trial, "");
                SluicePool form = pool(trial, FORM);
                SluicePool signed = pool(trial, SIGNED)) {
            rates(trial, trial.options().warmUp(), plain, form, signed);
            trial.repeat(() -> {
                double[] rates = rates(trial, trial.duration().multipliedBy(3), plain, form, signed);
                trial.record("plain, " + Headline.RATE, rates[0]);
                trial.record("form, " + Headline.RATE, rates[1]);
                trial.record("signed, " + Headline.RATE, rates[2]);
                trial.record(FORM_SHARE, rates[1] / rates[0]);
                trial.record(SIGNED_SHARE, rates[2] / rates[0]);
            });
        }
    }

    private static SluicePool pool(Trial trial, String functionFields) {
        return new SluicePool(
                trial.sluice(), Headline.CLIENTS, trial.site().nginx().url(), functionFields);
    }

    /** Runs a batch in each pool in turn until the time is up, and returns each pool's items a second. */
    private static double[] rates(Trial trial, Duration time, SluicePool... pools) {
        int batch = trial.options().scaled(BATCH);
        double[] seconds = new double[pools.length];
        int rounds = 0;
        for (; DoubleStream.of(seconds).sum() * 1_000 < time.toMillis(); rounds++) {
            for (int i = 0; i < pools.length; i++) {
                SluicePool pool = pools[i];
                seconds[i] += Trial.seconds(() -> trial.site().nginx().expectCalls(batch, () -> pool.runBatch(batch)));
            }
        }
        double items = (double) rounds * batch;
        return DoubleStream.of(seconds).map(each -> items / each).toArray();
    }
}
