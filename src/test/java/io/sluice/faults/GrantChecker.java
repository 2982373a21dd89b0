package io.sluice.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Holds grants against promise 3. It gives the first finding for each key. */
public final class GrantChecker {
    private GrantChecker() {}

    public static List<Finding> findings(Collection<Grant> grants) {
        return grants.stream().collect(groupingBy(Grant::key)).values().stream()
                .flatMap(ofKey -> conflict(ofKey).or(() -> fenceThatDidNotRise(ofKey)).stream())
                .toList();
    }

    private static Optional<Finding> conflict(List<Grant> grants) {
        return Work.firstCrowd(
                        grants,
                        open -> open.stream().mapToInt(Grant::maxHolders).min().orElseThrow())
                .map(crowd -> finding(
                        "fences %s held %s at once"
                                .formatted(
                                        crowd.stream().map(GrantChecker::fence).collect(joining(" and ")),
                                        crowd.getLast().key()),
                        crowd));
    }

    /** A grant comes after every lower fence was asked for, and after every lower exclusive one has ended. */
    private static Optional<Finding> fenceThatDidNotRise(List<Grant> grants) {
        Grant previous = null;
        Grant latest = null;
        for (Grant grant :
                grants.stream().sorted(Comparator.comparingLong(Grant::fence)).toList()) {
            if (previous != null && previous.fence() == grant.fence()) {
                return Optional.of(fell(previous, grant));
            } else if (latest != null && grant.answered() < nextComesAfter(latest)) {
                return Optional.of(fell(grant, latest));
            }
            previous = grant;
            latest = latest == null || nextComesAfter(grant) > nextComesAfter(latest) ? grant : latest;
        }
        return Optional.empty();
    }

    private static long nextComesAfter(Grant grant) {
        return grant.maxHolders() == 1 && grant.answered() < grant.heldUntil() ? grant.heldUntil() : grant.asked();
    }

    private static Finding fell(Grant earlier, Grant later) {
        return finding(
                "the fence of %s went from %d to %d".formatted(later.key(), earlier.fence(), later.fence()),
                List.of(earlier, later));
    }

    private static Finding finding(String text, List<Grant> grants) {
        return new Finding(
                "Promise 3: " + text,
                grants.getLast().answered(),
                grants.stream().map(GrantChecker::fence).toList());
    }

    private static String fence(Grant grant) {
        return Long.toString(grant.fence());
    }
}
