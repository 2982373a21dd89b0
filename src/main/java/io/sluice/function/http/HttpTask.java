package io.sluice.function.http;

import io.sluice.common.Caller;
import io.sluice.function.Call;
import io.sluice.function.Field;
import io.sluice.function.Outcome;
import io.sluice.function.Task;
import io.sluice.function.Terms;
import io.sluice.function.run.Inquiring;
import io.sluice.function.template.Source;
import io.sluice.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one HTTP call for each item. */
final class HttpTask implements SendingTask, Inquiring {
    private final HttpSender sender;
    private final List<RequestTemplate> requests;
    private final ResponseClassifier classifier;
    private final @Nullable HttpInquiry inquiry;
    private final @Nullable Task probe;

    /** The inquiry's request, if it has the call's method, and so could be the call itself for some item. */
    private final @Nullable RequestTemplate mayRepeatCall;

    /** The requests that an item might not fit. If there are none, items need not be parsed. */
    private final List<RequestTemplate> checked;

    /** @param requests all that the function makes: its call, then any inquiry, then any probe */
    HttpTask(
            HttpSender sender,
            List<RequestTemplate> requests,
            ResponseClassifier classifier,
            @Nullable HttpInquiry inquiry,
            @Nullable Task probe) {
        this.sender = sender;
        this.requests = requests;
        this.classifier = classifier;
        this.inquiry = inquiry;
        this.probe = probe;
        boolean sameMethod = inquiry != null
                && sender.terms().effect().applies()
                && requests.get(1).method().equals(requests.getFirst().method());
        mayRepeatCall = sameMethod ? requests.get(1) : null;
        checked = requests.stream().filter(HttpTask::dependsOnItem).toList();
    }

    private static boolean dependsOnItem(RequestTemplate request) {
        return request.templates().anyMatch(template -> template.uses(Source.ITEM))
                || request.headers().stream()
                        .flatMap(header -> header.value().placeholders(Source.REQUEST))
                        .anyMatch(part -> part.name().equals("body"));
    }

    @Override
    public HttpSender sender() {
        return sender;
    }

    @Override
    public Terms terms() {
        return sender.terms();
    }

    @Override
    public @Nullable HttpInquiry inquiry() {
        return inquiry;
    }

    @Override
    public @Nullable Task probe() {
        return probe;
    }

    @Override
    public void admit(Caller caller) {
        caller.requireTarget(requests.getFirst().url().base());
        sender.authentication().admit(caller);
        requests.forEach(RequestTemplate::requireFittingContentType);
        if (inquiry != null) {
            inquiry.requireNamingThePayment();
        }
    }

    @Override
    public List<Field> fields() {
        return requests.stream()
                .flatMap(RequestTemplate::templates)
                .flatMap(template -> template.fields().stream())
                .distinct()
                .toList();
    }

    @Override
    public void check(Json item) {
        checked.forEach(request -> FilledRequest.unsent(request, item));
        if (mayRepeatCall != null) {
            mayRepeatCall.requireUnlike(requests.getFirst(), item);
        }
    }

    @Override
    public Object preview(Json item) {
        return FilledRequest.unsent(requests.getFirst(), item).preview(inquiry == null ? null : inquiry.preview(item));
    }

    @Override
    public Outcome run(Call call) {
        return sender.send(requests.getFirst(), call, _ -> null, classifier);
    }
}
