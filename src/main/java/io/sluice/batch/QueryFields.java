package io.sluice.batch;

import io.sluice.batch.format.FileOptions;
import io.sluice.common.EnumNames;
import io.sluice.common.Problem;
import io.sluice.queue.WhenFull;
import io.sluice.web.Problems;
import io.swagger.v3.core.util.PrimitiveType;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.parameters.QueryParameter;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.SimpleTypeConverter;
import org.springframework.beans.TypeMismatchException;
import org.springframework.core.convert.ConversionService;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;

/**
 * Takes each of the {@link BatchFields} and {@link FileOptions} as a query parameter, since a file holds only items.
 */
@Component
final class QueryFields implements OperationCustomizer {
    private final ConversionService conversions;

    QueryFields(ConversionService mvcConversionService) {
        conversions = mvcConversionService;
    }

    <T extends Record> T read(Class<T> type, Map<String, String> query) {
        Object[] values = Stream.of(type.getRecordComponents())
                .map(field -> convert(field, query.get(field.getName())))
                .toArray();
        query.forEach((name, value) -> {
            if (value.isEmpty()) {
                throw Problem.badRequest(
                        "The query parameter " + name + " is empty. Give it a value, or leave it out.");
            }
        });
        try {
            return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), values);
        } catch (BeanInstantiationException e) {
            throw e.getCause() instanceof Problem refusal ? refusal : e;
        }
    }

    private @Nullable Object convert(RecordComponent field, @Nullable String value) {
        if (field.getType() == WhenFull.class && value != null && !value.isEmpty()) {
            return EnumNames.parse(field.getName(), value, WhenFull.class);
        } else if (field.getType() == OnDuplicate.class && value != null && !value.isEmpty()) {
            return EnumNames.parse(field.getName(), value, OnDuplicate.class);
        }
        SimpleTypeConverter converter = new SimpleTypeConverter();
        converter.setConversionService(conversions);
        try {
            return converter.convertIfNecessary(value, field.getType());
        } catch (TypeMismatchException e) {
            throw Problems.badParameter(field.getName(), e);
        }
    }

    /** Adds the parameters to the OpenAPI document. */
    @Override
    public Operation customize(Operation operation, HandlerMethod endpoint) {
        if (BatchController.SUBMIT.equals(operation.getOperationId())) {
            for (RecordComponent field : BatchFields.class.getRecordComponents()) {
                operation.addParametersItem(describe(field, "For a file. A JSON body has it as a field."));
            }
            for (RecordComponent option : FileOptions.class.getRecordComponents()) {
                var notes = option.getAccessor().getAnnotation(io.swagger.v3.oas.annotations.media.Schema.class);
                operation.addParametersItem(describe(option, notes.description()));
            }
        }
        return operation;
    }

    private static Parameter describe(RecordComponent field, String description) {
        Schema<?> schema = field.getType().isEnum() || field.getType() == Duration.class
                ? new StringSchema()
                : PrimitiveType.createProperty(field.getType());
        if (field.getType() != Duration.class) {
            schema.addType("null");
        }
        return new QueryParameter()
                .name(field.getName())
                .description(description)
                .required(false)
                .schema(schema);
    }
}
