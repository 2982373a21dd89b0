package io.sluice.function.http;

import io.sluice.common.Text;
import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.NeverSent;
import io.sluice.function.Outcome.NotApplied;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;

/** A function's {@code probeUrl}: a GET that succeeds if the backend is up. */
record HttpProbe(HttpSender sender, RequestTemplate template, ResponseClassifier classifier)
        implements SendingTask, Inquiring.Probe {
    @Override
    public Terms terms() {
        return sender.harmlessTerms();
    }

    @Override
    public Outcome run(Call call) {
        Outcome outcome = sender.send(template, call, _ -> null, classifier);
        String error = Text.error(FAILED + outcome.error());
        return switch (outcome) {
            case NeverSent _ -> new NeverSent(error);
            case Refused refused -> new Refused(refused.reply(), error);
            case NotApplied later -> new NotApplied(later.reply(), error, later.overloaded(), later.retryAfter());
            case MaybeApplied doubt ->
                new MaybeApplied(doubt.reply(), error, doubt.overloaded(), doubt.needsCooldown());
            default -> outcome;
        };
    }
}
