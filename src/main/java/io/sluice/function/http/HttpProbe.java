package io.sluice.function.http;

import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Terms;

/** A function's {@code probeUrl}: a GET that succeeds if the backend is up. */
record HttpProbe(HttpSender sender, RequestTemplate template, ResponseClassifier classifier) implements SendingTask {
    @Override
    public Terms terms() {
        return sender.harmlessTerms();
    }

    @Override
    public Outcome run(Call call) {
        return sender.send(template, call, _ -> null, classifier);
    }
}
