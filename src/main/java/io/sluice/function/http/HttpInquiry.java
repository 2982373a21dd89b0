package io.sluice.function.http;

import static java.util.Objects.requireNonNullElse;

import io.sluice.common.Problem;
import io.sluice.common.Require;
import io.sluice.function.Call;
import io.sluice.function.Outcome;
import io.sluice.function.Outcome.MaybeApplied;
import io.sluice.function.Outcome.Refused;
import io.sluice.function.Outcome.Undecided;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.http.RequestTemplate.Preview;
import io.sluice.function.run.FunctionFields;
import io.sluice.function.run.Inquiry;
import io.sluice.function.template.Source;
import io.sluice.function.template.Template;
import io.sluice.function.template.Values;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A function's {@code confirm}: asks the backend, over HTTP, what became of a call. */
final class HttpInquiry implements Inquiry {
    private static final Duration SHORTEST = Duration.ofMillis(1);
    private static final Duration LONGEST = Duration.ofDays(365);

    private final HttpSender sender;
    private final RequestTemplate callTemplate;
    private final RequestTemplate template;
    private final ResponseClassifier classifier;
    private final ResponseClassifier callClassifier;
    private final String recipient;
    private final Schedule schedule;
    private final boolean followsLocation;
    private final List<Template> needingAnswer;
    private final AnswerValues answers;

    HttpInquiry(
            HttpFields.Confirm confirm,
            HttpSender sender,
            RequestTemplate callTemplate,
            RequestTemplate template,
            ResponseClassifier callClassifier,
            String recipient) {
        this.sender = sender;
        this.callTemplate = callTemplate;
        this.template = template;
        this.callClassifier = callClassifier;
        this.recipient = recipient;
        classifier = callClassifier.forInquiry(confirm);
        schedule = new Schedule(
                FunctionFields.duration("confirm.every", confirm.every(), Duration.ofSeconds(5), SHORTEST),
                within("giveUpAfter", requireNonNullElse(confirm.giveUpAfter(), Duration.ofHours(24))),
                confirm.notFoundAfter() == null ? null : within("notFoundAfter", confirm.notFoundAfter()));
        followsLocation = confirm.url() != null && AnswerValues.isLocation(confirm.url());
        needingAnswer =
                template.templates().filter(each -> each.uses(Source.ANSWER)).toList();
        answers = new AnswerValues(needingAnswer.stream()
                .flatMap(each -> each.placeholders(Source.ANSWER))
                .toList());
    }

    private static Duration within(String field, Duration value) {
        return Require.between("function.confirm." + field, value, SHORTEST, LONGEST);
    }

    @Override
    public Schedule schedule() {
        return schedule;
    }

    @Override
    public String recipient() {
        return recipient;
    }

    @Override
    public boolean mayRemember(Reply refusal) {
        return callClassifier.saysFailed(refusal) || classifier.saysFailed(refusal);
    }

    /** An inquiry that is the same for every item would give each the state of one payment. */
    void requireNamingThePayment() {
        if (!usesAnswer() && template.templates().noneMatch(Template::readsItem)) {
            throw FunctionFields.wrong(
                    "confirm.url",
                    "or its body must name the payment, with a placeholder such as {Reference} or {answer:/id}");
        }
    }

    @Override
    public boolean usesAnswer() {
        return followsLocation || !needingAnswer.isEmpty();
    }

    @Override
    public @Nullable List<String> askedBy(Json item) {
        JsonView fields = JsonView.of(item);
        try {
            return template.templates().flatMap(each -> each.valuesOf(fields)).toList();
        } catch (Problem misfit) {
            return null;
        }
    }

    @Override
    public boolean canAskAbout(Reply answer) {
        // The origin that a Location leads to does not depend on the call's own path.
        if (followsLocation
                && AnswerValues.locationTarget(answer, callTemplate.url().base().resolve("/")) == null) {
            return false;
        }
        try {
            needingAnswer.forEach(each -> each.render(Values.ofAnswer(name -> answers.find(answer, name))));
            return true;
        } catch (Problem misfit) {
            return false;
        }
    }

    @Override
    public Task about(Reply answer) {
        return new Question(answer);
    }

    Preview preview(Json item) {
        Preview shown = FilledRequest.unsent(template, item).preview(null);
        return followsLocation ? new Preview(shown.method(), "{answer:Location}", shown.body(), null) : shown;
    }

    private final class Question implements SendingTask {
        private final Reply answer;

        Question(Reply answer) {
            this.answer = answer;
        }

        @Override
        public HttpSender sender() {
            return sender;
        }

        @Override
        public Terms terms() {
            return sender.harmlessTerms();
        }

        @Override
        public Outcome run(Call call) {
            RequestTemplate request = template;
            if (followsLocation) {
                String target = location(call);
                if (target == null) {
                    return new Undecided(Reply.NONE, "The call's answer has no Location on the function's own origin.");
                }
                request = template.at(target);
            }
            Outcome outcome = sender.send(request, call, name -> answers.find(answer, name), classifier);
            int statusClass = requireNonNullElse(outcome.reply().status(), 0) / 100;
            // Only failedWhen, in a 2xx, speaks of the call. Any other refusal is of the inquiry itself.
            return switch (outcome) {
                case Refused refused when statusClass != 2 -> new Undecided(refused.reply(), refused.error());
                case MaybeApplied moved
                when statusClass == 3 && !moved.needsCooldown() -> new Undecided(moved.reply(), moved.error());
                default -> outcome;
            };
        }

        private @Nullable String location(Call call) {
            try {
                String called = FilledRequest.unsent(callTemplate, call.item())
                        .preview(null)
                        .url();
                return AnswerValues.locationTarget(answer, URI.create(called));
            } catch (Problem misfit) {
                return null;
            }
        }
    }
}
