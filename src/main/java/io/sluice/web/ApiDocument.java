package io.sluice.web;

import io.sluice.common.Caller;
import io.sluice.common.EnumNames;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.enums.SecuritySchemeType;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.security.SecurityScheme;
import io.swagger.v3.oas.annotations.servers.Server;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.JsonNode;

/** What the OpenAPI document says of every endpoint. Each controller describes its own. */
@Configuration(proxyBeanMethods = false)
@OpenAPIDefinition(
        info =
                @Info(
                        title = "Sluice",
                        version = "1",
                        description = "Capped batches and fenced locks over plain HTTP. Durations are strings with"
                                + " a unit, times are RFC 3339, and an unknown field or parameter is refused."),
        // Relative, so that Swagger UI works behind a proxy that ends TLS.
        servers = @Server(url = "/"),
        security = @SecurityRequirement(name = "token"))
@SecurityScheme(
        name = "token",
        type = SecuritySchemeType.HTTP,
        scheme = "bearer",
        description = "A secret from sluice.tokens, or a JWT. A server that has neither needs none.")
class ApiDocument {
    static {
        SpringDocUtils.getConfig().addRequestWrapperToIgnore(Caller.class);
    }

    /** Shows types as Sluice's JSON mapper writes them. Springdoc has a mapper of its own, which would differ. */
    @Bean
    ModelConverter wireTypes() {
        return (type, context, next) -> {
            Schema<?> schema = type.getType() == null
                    ? null
                    : wireType(Json.mapper().constructType(type.getType()).getRawClass());
            return schema == null && next.hasNext() ? next.next().resolve(type, context, next) : schema;
        };
    }

    private static @Nullable Schema<?> wireType(Class<?> type) {
        if (type == Duration.class) {
            return new StringSchema().example("30s");
        } else if (type.isEnum()) {
            return new StringSchema()._enum(EnumNames.all(type));
        }
        return type == Object.class || JsonNode.class.isAssignableFrom(type) || type == io.sluice.json.Json.class
                ? new JsonSchema().description("Any JSON value.")
                : null;
    }

    @Bean
    OpenApiCustomizer problemAnswers() {
        Schema<?> problem = new ObjectSchema()
                .description("An RFC 9457 problem. Some codes add members.")
                .addProperty("type", new StringSchema().example("urn:sluice:problem:invalid-request"))
                .addProperty("title", new StringSchema().example("Bad Request"))
                .addProperty("status", new IntegerSchema().example(400))
                .addProperty(
                        "code", new StringSchema().example("invalid-request").description("Stable, for programs."))
                .addProperty("detail", new StringSchema().description("The cause and the fix, for people."));
        Content content = new Content()
                .addMediaType("application/problem+json", new MediaType().schema(new Schema<>().$ref("Problem")));
        return document -> document.schema("Problem", problem).getPaths().values().stream()
                .flatMap(path -> path.readOperations().stream())
                .map(Operation::getResponses)
                .forEach(answers -> {
                    answers.putIfAbsent("default", new ApiResponse().description("A problem."));
                    answers.forEach((status, answer) -> {
                        if (!status.startsWith("2")) {
                            answer.setContent(content);
                        }
                    });
                });
    }
}
