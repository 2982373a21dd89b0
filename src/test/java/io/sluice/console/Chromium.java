package io.sluice.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import io.sluice.testing.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The installed Chromium, headless and kept off the network. */
final class Chromium implements AutoCloseable {
    private static final int PATIENCE_MS = 60_000;

    private final Playwright playwright;
    private final Browser browser;

    Chromium() {
        Path program = Programs.require("chromium");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(program)
                        .setArgs(List.of(
                                "--disable-gpu",
                                "--disable-quic",
                                "--disable-background-networking",
                                "--disable-component-update",
                                "--disable-sync")));
        PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MS);
    }

    /** A tab that shares nothing with others. It complains of script errors, policy violations and missing files. */
    Page newTab(Consumer<String> complaints) {
        Page page = browser.newPage();
        page.setDefaultTimeout(PATIENCE_MS);
        page.onPageError(complaints);
        page.onConsoleMessage(message -> {
            boolean refusedByApi = message.text().startsWith("Failed to load resource")
                    && !message.location().contains("/console/");
            if (message.type().equals("error") && !refusedByApi) {
                complaints.accept(message.text());
            }
        });
        return page;
    }

    @Override
    public void close() {
        playwright.close();
    }
}
