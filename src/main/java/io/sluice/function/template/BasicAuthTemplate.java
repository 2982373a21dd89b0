package io.sluice.function.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Problem;
import io.sluice.common.Text;
import java.util.Base64;
import java.util.stream.Stream;

/** A user and a password for HTTP's Basic scheme. No error message quotes either. */
public record BasicAuthTemplate(Template user, Template password) {
    public static BasicAuthTemplate parse(String user, String password) {
        return new BasicAuthTemplate(part("user", user), part("password", password));
    }

    private static Template part(String name, String text) {
        String setting = "function.basicAuth." + name;
        boolean isUser = name.equals("user");
        String cause = isUser ? "has a colon or a control character" : "has a control character";
        return HeaderTemplate.parseCredential(setting, text, Scope.BASIC_AUTH)
                .escaped(
                        fixed -> {
                            if (!fits(fixed, isUser)) {
                                throw Problem.badRequest(setting + " " + cause + ".");
                            }
                            return fixed;
                        },
                        (value, placeholder) -> {
                            if (!fits(value, isUser)) {
                                throw placeholder.misfit(cause);
                            }
                            return value;
                        });
    }

    /** The backend takes the first colon for the end of the user. */
    private static boolean fits(String text, boolean isUser) {
        return Text.isStorable(text) && !(isUser && text.contains(":"));
    }

    public Stream<Template> templates() {
        return Stream.of(user, password);
    }

    public boolean readsItem() {
        return user.readsItem() || password.readsItem();
    }

    /** What follows "Basic " in the header. */
    public String encode(Values values) {
        return encode(user.render(values), password.render(values));
    }

    public static String encode(String user, String password) {
        return Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    public Stream<String> fixedCredentials() {
        return templates().flatMap(HeaderTemplate::fixedCredentials);
    }
}
