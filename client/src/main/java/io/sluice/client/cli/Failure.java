package io.sluice.client.cli;

import io.sluice.client.Json;
import io.sluice.client.LeaseLostException;
import io.sluice.client.NotAllowedException;
import io.sluice.client.OutcomeUnknownException;
import io.sluice.client.RefusedException;
import io.sluice.client.UnreachableException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Ends a command with a message for its user and an exit status. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final String reason;

    Failure(int status, String reason) {
        this(status, reason, null);
    }

    Failure(int status, String reason, @Nullable Exception cause) {
        super(reason, cause);
        this.status = status;
        this.reason = reason;
    }

    static Failure usage(String reason) {
        return new Failure(Exit.USAGE, reason);
    }

    static Failure ofStdout(IOException e) {
        int status = "Broken pipe".equals(e.getMessage()) ? Exit.BROKEN_PIPE : Exit.CANNOT_WRITE;
        return new Failure(status, "Cannot write to stdout: " + e.getMessage() + ".");
    }

    /** Words whatever a command has thrown, in terms of that command's options. */
    static Failure of(Exception thrown, List<String> options) {
        String message = String.valueOf(thrown.getMessage());
        if (thrown instanceof Failure failure) {
            return failure;
        } else if (thrown instanceof ParameterException mistake) {
            return usage(message + hint(mistake));
        } else if (thrown instanceof IllegalArgumentException) {
            return usage(message);
        } else if (thrown instanceof RefusedException refusal) {
            return new Failure(statusOf(refusal), Rewording.of(refusal.detail(), options), refusal);
        } else if (thrown instanceof UnreachableException) {
            return new Failure(Exit.UNREACHABLE, message + " Check SLUICE_URL.");
        } else if (thrown instanceof OutcomeUnknownException) {
            return new Failure(Exit.UNREACHABLE, message);
        } else if (thrown instanceof LeaseLostException) {
            return new Failure(Exit.LOST, message);
        }
        return new Failure(Exit.FAULT, thrown.toString());
    }

    private static int statusOf(RefusedException refusal) {
        if (refusal instanceof NotAllowedException) {
            return Exit.NOT_ALLOWED;
        }
        return Outage.isShownBy(refusal) ? Exit.UNREACHABLE : Exit.REFUSED;
    }

    private static String hint(ParameterException mistake) {
        List<String> similar =
                mistake instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        return (similar.isEmpty() ? "." : ". Did you mean " + similar.get(0) + "?") + " See: "
                + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help";
    }

    int status() {
        return status;
    }

    String reason() {
        return reason;
    }

    /** The server's problem, if that is the cause, with this wording as its detail. */
    Json json() {
        Map<String, Object> members = new LinkedHashMap<>();
        if (getCause() instanceof RefusedException refusal) {
            members.putAll(refusal.members().asMap());
        }
        members.put("detail", reason);
        return Json.of(members);
    }
}
