package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.DocExamples;
import io.sluice.testing.Programs;
import io.sluice.testing.Server;
import io.sluice.testing.StoreKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManualTest {
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "docs/pools.md",
                "docs/budget.md",
                "docs/duplicates.md",
                "docs/functions.md",
                "docs/confirming.md",
                "docs/requests.md",
                "docs/reference.md"
            })
    void theExamplesRun(String page) {
        Programs.require("curl");
        Programs.require("jq");

        new DocExamples(page, Server.shared(StoreKind.SQLITE).api()).run();
    }

    @Test
    void everyLinkLeadsToItsFileAndHeading() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Path.of("README.md"), Path.of("CHANGELOG.md")));
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            docs.filter(doc -> doc.toString().endsWith(".md")).forEach(pages::add);
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            Matcher link = LOCAL_LINK.matcher(prose(page));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
                    broken.add(page + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    /** GitHub makes an anchor from a heading by dropping its punctuation and joining its words with hyphens. */
    private static List<String> anchors(Path page) throws IOException {
        return HEADING.matcher(prose(page))
                .results()
                .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
                .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
                .toList();
    }

    /** Leaves out the code blocks, where a comment could pass for a heading. */
    private static String prose(Path page) throws IOException {
        return Files.readString(page).replaceAll("(?ms)^```.*?^```$", "");
    }
}
