package io.sluice.function.http.client;

import io.sluice.common.Origin;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.core5.net.InetAddressUtils;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.security.web.util.matcher.IpAddressMatcher;
import org.springframework.util.PatternMatchUtils;

/** The origins that are reached without the proxy. They are matched as written: no name is looked up. */
record NoProxyList(List<Predicate<Origin>> entries) {
    private static final Pattern NAME_AND_PORT = Pattern.compile("\\.?([a-z0-9_*][a-z0-9_.*-]*)(?::([0-9]{1,5}))?");
    private static final Pattern ADDRESS_OR_RANGE = Pattern.compile("\\[?([0-9a-f:.]+)]?(/[0-9]{1,3})?");

    /** Reads {@code sluice.no-proxy}. */
    static NoProxyList of(List<String> entries) {
        return new NoProxyList(entries.stream()
                .flatMap(NoProxyList::split)
                .map(NoProxyList::parse)
                .toList());
    }

    /** Reads {@code http.nonProxyHosts}, in which a name does not cover the names below it. */
    static NoProxyList ofJvm(String patterns) {
        return new NoProxyList(split(patterns)
                .<Predicate<Origin>>map(pattern -> origin -> PatternMatchUtils.simpleMatch(pattern, origin.host()))
                .toList());
    }

    boolean covers(Origin origin) {
        return entries.stream().anyMatch(entry -> entry.test(origin));
    }

    private static Stream<String> split(String text) {
        return Arrays.stream(text.toLowerCase(Locale.ROOT).split("\\|"))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty());
    }

    private static Predicate<Origin> parse(String entry) {
        Matcher range = ADDRESS_OR_RANGE.matcher(entry);
        if (range.matches() && isAddress(range.group(1))) {
            try {
                IpAddressMatcher addresses =
                        new IpAddressMatcher(range.group(1) + (range.group(2) == null ? "" : range.group(2)));
                return origin -> {
                    String host = origin.host().replaceAll("[\\[\\]]", "");
                    return isAddress(host) && addresses.matches(host);
                };
            } catch (IllegalArgumentException e) {
                throw wrong();
            }
        }
        Matcher name = NAME_AND_PORT.matcher(entry);
        if (!name.matches()) {
            throw wrong();
        }
        String[] hosts = {name.group(1), "*." + name.group(1)};
        String port = name.group(2);
        return origin -> PatternMatchUtils.simpleMatch(hosts, origin.host())
                && (port == null || Integer.parseInt(port) == origin.port());
    }

    private static boolean isAddress(String text) {
        return InetAddressUtils.isIPv4(text) || InetAddressUtils.isIPv6(text);
    }

    /** The entry is not quoted, since a likely mistake is to put the proxy's URL here. */
    private static FailureAnalyzedException wrong() {
        return new FailureAnalyzedException(
                "sluice.no-proxy has an entry that is not a host name, an address or a range of addresses.",
                "List them with commas and without a scheme, as in bank.example,*.internal,ledger:8080,10.0.0.0/8.");
    }
}
