package io.sluice.web;

import io.sluice.common.Durations;
import io.sluice.json.StrictJson;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.jackson.autoconfigure.JsonFactoryBuilderCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.format.FormatterRegistry;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import tools.jackson.core.StreamReadConstraints;

@Configuration(proxyBeanMethods = false)
class WebConfiguration implements WebMvcConfigurer {
    /** For every JSON body but a batch's, which is streamed. */
    static final int MAX_JSON_BYTES = 1 << 20;

    @Bean
    JsonFactoryBuilderCustomizer jsonLimits() {
        return factory -> factory.streamReadConstraints(StreamReadConstraints.builder()
                .maxDocumentLength(MAX_JSON_BYTES)
                .maxNestingDepth(100)
                .build());
    }

    /** Building the OpenAPI document takes seconds, and a scrape grows with the number of pools. */
    @Bean
    FilterRegistrationBean<LongWorkFilter> longWorkFilter(WebEndpointProperties actuator) {
        FilterRegistrationBean<LongWorkFilter> filter = new FilterRegistrationBean<>(new LongWorkFilter());
        filter.addUrlPatterns("/v3/api-docs", "/v3/api-docs.yaml", actuator.getBasePath() + "/prometheus");
        filter.setOrder(0); // After access control.
        return filter;
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(new StrictRequests());
    }

    @Override
    public void addFormatters(FormatterRegistry registry) {
        registry.addConverter(String.class, Duration.class, Durations::parse);
        registry.addConverter(String.class, Instant.class, StrictJson::parseTime);
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new CallerResolver());
    }
}
