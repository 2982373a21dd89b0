package io.sluice.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

/** Serves the console's page to whoever asks for HTML, and a plain-text welcome to everyone else. */
@RestController
@Hidden
final class ConsoleController implements WebMvcConfigurer {
    /** With no Trusted Types policy allowed, the browser refuses every way of turning a string into markup or code. */
    private static final String POLICY = String.join(
            "; ",
            "default-src 'none'",
            "script-src 'self'",
            "style-src 'self'",
            "img-src 'self'",
            "connect-src 'self'",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
            "trusted-types 'none'");

    private final String console = new ClassPathResource("console/index.html").getContentAsString(UTF_8);
    private final String welcome = new ClassPathResource("console/welcome.txt").getContentAsString(UTF_8);

    ConsoleController() throws IOException {}

    /** Browsers must fetch these anew: a jar's file times need not change between versions, whose scripts must not mix. */
    @Override
    public void addResourceHandlers(ResourceHandlerRegistry registry) {
        registry.addResourceHandler("/console/**")
                .addResourceLocations("classpath:/console/static/")
                .setCacheControl(CacheControl.noCache())
                .setUseLastModified(false);
    }

    @GetMapping("/")
    ResponseEntity<String> show(HttpServletRequest request) {
        ResponseEntity.BodyBuilder answer =
                ResponseEntity.ok().cacheControl(CacheControl.noCache()).varyBy(HttpHeaders.ACCEPT);
        if (String.valueOf(request.getHeader(HttpHeaders.ACCEPT)).contains(MediaType.TEXT_HTML_VALUE)) {
            return answer.contentType(new MediaType(MediaType.TEXT_HTML, UTF_8))
                    .header("Content-Security-Policy", POLICY)
                    .body(console);
        }
        String base = ServletUriComponentsBuilder.fromContextPath(request).toUriString();
        return answer.contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8)).body(welcome.replace("{base}", base));
    }
}
