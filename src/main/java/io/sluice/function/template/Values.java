package io.sluice.function.template;

import io.sluice.json.JsonView;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What fills a template. A source that is null is not known yet: a secret then shows as hidden, and any other
 * placeholder as it was written. So each source can be checked alone, and a dry run needs no secrets.
 *
 * @param answer gives null for a value that the answer lacks
 */
public record Values(
        @Nullable JsonView item,
        @Nullable UnaryOperator<String> secrets,
        @Nullable UnaryOperator<String> request,
        @Nullable Function<String, @Nullable JsonView> answer) {

    public static Values ofItem(JsonView item) {
        return new Values(item, null, null, null);
    }

    public static Values ofSecrets(UnaryOperator<String> secrets) {
        return new Values(null, secrets, null, null);
    }

    public static Values ofAnswer(Function<String, @Nullable JsonView> answer) {
        return new Values(null, null, null, answer);
    }

    boolean has(Source source) {
        return switch (source) {
            case ITEM -> item != null;
            case SECRET -> secrets != null;
            case REQUEST -> request != null;
            case ANSWER -> answer != null;
        };
    }
}
