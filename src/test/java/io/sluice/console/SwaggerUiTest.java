package io.sluice.console;

import com.microsoft.playwright.Locator;
import org.junit.jupiter.api.Test;

class SwaggerUiTest extends InBrowser {
    @Test
    void theExamplesOfLocksAndPermitsRunAsTheyAre() {
        page.navigate(api.base() + "/swagger-ui.html");
        button(page.locator("body"), "Authorize").click();
        page.locator(".modal-ux input").fill(ADMIN);
        button(page.locator(".modal-ux"), "Apply credentials").click();
        button(page.locator(".modal-ux"), "Close").click();

        run("acquireLock", 201);
        run("renewLock", 200);
        run("releaseLock", 204);
        run("acquireLocks", 201);
        run("renewLease", 200);
        run("releaseLease", 204);
        run("operateLocks", 200);
        run("operateHeldLocks", 200);
        run("putPool", 201);
        run("acquirePermit", 201);
        run("renewPermit", 200);
        run("releasePermit", 204);
        api.delete("/pools/bank").expect(204);
    }

    private void run(String operationId, int status) {
        Locator operation = page.locator(".opblock[id$='-" + operationId + "']");
        operation.locator(".opblock-summary-control").click();
        button(operation, "Try it out").click();
        button(operation, "Execute").click();
        see(operation.locator(".live-responses-table .response .response-col_status"))
                .hasText(String.valueOf(status));
        operation.locator(".opblock-summary-control").click();
    }
}
