package io.sluice.pool;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.stereotype.Component;

/**
 * Refuses a configured pool's {@code body} that Spring's binding would silently alter before it is sent. It does so
 * before any bean is made, so that the store is not yet migrated and the earlier version can still open it.
 */
@Component
final class ConfiguredBodies implements BeanFactoryPostProcessor {
    private static final Pattern VARIABLE = Pattern.compile("(?i)SLUICE_POOLS_.+_FUNCTION_(?:CONFIRM_)?BODY_.+");
    private static final Pattern PROPERTY =
            Pattern.compile("sluice\\.pools[.\\[].+\\.function\\.(?:confirm\\.)?body((?:[.\\[].*)?)");
    private static final Pattern KEPT_AS_WRITTEN = Pattern.compile("(?:[-.\\w]|\\[[^]]*])*+");

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        check(beans.getBean(ConfigurableEnvironment.class));
    }

    static void check(ConfigurableEnvironment environment) {
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> properties) {
                for (String name : properties.getPropertyNames()) {
                    String loss = loss(name, properties);
                    if (loss != null) {
                        throw new FailureAnalyzedException(
                                name + " would not be sent as it is written: " + loss + ".",
                                "Give that pool's function as one string of JSON.");
                    }
                }
            }
        }
    }

    private static @Nullable String loss(String name, PropertySource<?> source) {
        Matcher property = PROPERTY.matcher(name);
        if (VARIABLE.matcher(name).matches()) {
            return "an environment variable loses the case of a key";
        } else if (!property.matches()) {
            return null;
        } else if (!KEPT_AS_WRITTEN.matcher(property.group(1)).matches()) {
            return "Spring drops some of that key's characters";
        }
        Object value = source.getProperty(name);
        return value == null || value.toString().isEmpty() ? "Spring cannot tell null, {}, [] and \"\" apart" : null;
    }
}
