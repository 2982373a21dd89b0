package io.sluice.json;

import io.sluice.common.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.function.Function;
import org.springframework.boot.jackson.autoconfigure.JsonMapperBuilderCustomizer;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/**
 * Makes a {@link JsonMapper} strict, so that nothing in a request is ignored, rounded or guessed at. Enums are written
 * and read in lower case. Spring applies this to the application's mapper.
 */
@Component
public final class StrictJson implements JsonMapperBuilderCustomizer {
    /** A strict mapper for code that is not given the application's. */
    public static JsonMapper newMapper() {
        JsonMapper.Builder builder = JsonMapper.builder();
        new StrictJson().customize(builder);
        return builder.build();
    }

    @Override
    public void customize(JsonMapper.Builder builder) {
        builder.enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .enable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
                .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
                .withCoercionConfig(
                        LogicalType.Textual,
                        text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                                .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                                .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
                .addModule(new SimpleModule("sluice")
                        .addDeserializer(Duration.class, fromText(Duration.class, Durations::parse))
                        .addDeserializer(Instant.class, fromText(Instant.class, StrictJson::parseTime))
                        .addSerializer(Duration.class, new ValueSerializer<Duration>() {
                            @Override
                            public void serialize(Duration value, JsonGenerator json, SerializationContext context) {
                                json.writeString(Durations.format(value));
                            }
                        }));
    }

    public static Instant parseTime(String text) {
        String advice = "must be an RFC 3339 time with a zone, such as \"2030-01-31T22:00:00Z\"";
        try {
            OffsetDateTime time = OffsetDateTime.parse(text);
            if (time.getYear() < 0 || time.getYear() > 9_999) {
                throw new IllegalArgumentException(advice);
            }
            return time.toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(advice, e);
        }
    }

    private static <T> ValueDeserializer<T> fromText(Class<T> type, Function<String, T> parse) {
        return new ValueDeserializer<T>() {
            @Override
            public T deserialize(JsonParser json, DeserializationContext context) {
                try {
                    return parse.apply(json.hasToken(JsonToken.VALUE_STRING) ? json.getString() : "");
                } catch (IllegalArgumentException e) {
                    throw MismatchedInputException.from(json, type, e.getMessage());
                }
            }
        };
    }
}
