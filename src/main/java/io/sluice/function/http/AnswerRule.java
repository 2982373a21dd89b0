package io.sluice.function.http;

import static io.sluice.function.run.FunctionFields.required;
import static io.sluice.function.run.FunctionFields.wrong;

import io.sluice.function.http.HttpFields.Condition;
import java.util.List;
import java.util.function.Supplier;
import javax.xml.xpath.XPathExpressionException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** A {@code successWhen} or {@code failedWhen}: it matches an answer that has one of the listed values in one place. */
sealed interface AnswerRule {
    enum Verdict {
        MATCH,
        MISS,
        /** The answer may hold a listed value, but it cannot be read, or it holds others too. */
        UNCLEAR
    }

    /** The reason completes "The backend answered 200, but ...". Most are never shown, so it is worded on demand. */
    record Reading(Verdict verdict, Supplier<String> reason) {
        static final Reading MATCH = new Reading(Verdict.MATCH, () -> "");
    }

    Reading read(AnswerBody answer);

    /** Where it looks, as the user wrote it. */
    String place();

    /** Null if the function has no such field. */
    static @Nullable AnswerRule of(String field, @Nullable Condition given) {
        if (given == null) {
            return null;
        } else if (given.status() != null) {
            throw wrong(field + ".status", "is for confirm.successWhen only. Give a path or an xpath");
        } else if (given.path() != null && given.xpath() != null) {
            throw wrong(field, "must have a path or an xpath, not both");
        } else if (given.xpath() != null) {
            try {
                return new InXml(given.xpath(), new XmlPath(given.xpath()), listed(field, given));
            } catch (XPathExpressionException e) {
                throw wrong(
                        field + ".xpath",
                        "must be XPath 1.0, such as \"//Status\", with no variables, at most four of //, .. and ::"
                                + " in a path, and predicates at most two deep");
            }
        }
        String path = required(field + ".path", given.path());
        if (!path.isEmpty() && !path.startsWith("/")) {
            throw wrong(field + ".path", "must be a JSON Pointer, such as \"/code\"");
        }
        return new InJson(JsonPointer.compile(path), listed(field, given));
    }

    /** As {@link #of}, where the rule may also list statuses. */
    static @Nullable AnswerRule ofBodyOrStatus(String field, Condition given) {
        List<@Nullable Integer> statuses = given.status();
        if (statuses == null) {
            return of(field, given);
        } else if (given.path() != null || given.xpath() != null || given.in() != null) {
            throw wrong(field + ".status", "must stand alone, with no path, xpath or in");
        } else if (statuses.isEmpty() || statuses.stream().anyMatch(status -> status == null || status / 100 != 2)) {
            throw wrong(field + ".status", "must list statuses from 200 to 299, such as [200]");
        }
        return new InStatus(statuses);
    }

    private static List<JsonNode> listed(String field, Condition given) {
        List<JsonNode> in = given.in();
        if (in == null || in.isEmpty() || in.stream().anyMatch(JsonNode::isContainer)) {
            throw wrong(field + ".in", "must list one or more strings, numbers, booleans or nulls");
        }
        return in;
    }

    record InStatus(List<@Nullable Integer> statuses) implements AnswerRule {
        @Override
        public Reading read(AnswerBody answer) {
            return statuses.contains(answer.status())
                    ? Reading.MATCH
                    : new Reading(Verdict.MISS, () -> "that status is not one of " + statuses);
        }

        @Override
        public String place() {
            return "the status";
        }
    }

    record InJson(JsonPointer path, List<JsonNode> values) implements AnswerRule {
        @Override
        public Reading read(AnswerBody answer) {
            JsonNode body = answer.json();
            if (body.isMissingNode()) {
                return unreadable(answer, "{[", "JSON of at most 1 MiB without repeated keys");
            }
            JsonNode value = body.at(path);
            return compare(this, value.isMissingNode() ? List.of() : List.of(value), values);
        }

        @Override
        public String place() {
            return path.toString();
        }
    }

    record InXml(String place, XmlPath path, List<JsonNode> values) implements AnswerRule {
        @Override
        public Reading read(AnswerBody answer) {
            Document body = answer.xml();
            if (body == null) {
                return unreadable(answer, "<", "XML of at most 1 MiB without a DTD");
            }
            List<String> found = path.valuesIn(body);
            return found == null
                    ? new Reading(Verdict.UNCLEAR, () -> place + " cannot be evaluated on its body")
                    : compare(
                            this,
                            found.stream().<JsonNode>map(StringNode::valueOf).toList(),
                            values);
        }
    }

    /** A broken body in the rule's own format may hold the very value that the rule looks for. */
    private static Reading unreadable(AnswerBody answer, String firstCharacters, String format) {
        return new Reading(
                answer.mayBeginWith(firstCharacters) ? Verdict.UNCLEAR : Verdict.MISS,
                () -> "its body is not " + format);
    }

    private static Reading compare(AnswerRule rule, List<JsonNode> found, List<JsonNode> listed) {
        int matches = 0;
        for (JsonNode value : found) {
            matches += listed.stream().anyMatch(each -> isSame(each, value)) ? 1 : 0;
        }
        if (found.isEmpty()) {
            return new Reading(Verdict.MISS, () -> "its body has no value at " + rule.place());
        } else if (matches == 0) {
            return new Reading(Verdict.MISS, () -> "the value at " + rule.place() + " is not one of " + listed);
        }
        return matches == found.size()
                ? Reading.MATCH
                : new Reading(
                        Verdict.UNCLEAR, () -> "only some of the values at " + rule.place() + " are among " + listed);
    }

    /** Treats 0 and "0" as the same, since backends are careless with quotes. */
    private static boolean isSame(JsonNode listed, JsonNode value) {
        if (listed.isNumber() && value.isNumber()) {
            return listed.decimalValue().compareTo(value.decimalValue()) == 0;
        }
        if (listed.isNull() || value.isNull()) {
            return listed.equals(value);
        }
        return !value.isContainer() && listed.asString().equals(value.asString());
    }
}
