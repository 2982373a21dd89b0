package io.sluice;

import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final Map<String, List<String>> MAY_USE = Map.of(
            "batch", List.of("pool", "function", "lock", "store", "web"),
            "pool", List.of("function", "lock", "store", "web"),
            "lock", List.of("store", "web"),
            "function", List.of("web"),
            "store", List.of("web"),
            "access", List.of("web"),
            "console", List.of("web"),
            "web", List.of());

    @Test
    void packagesDependInOneDirection() {
        LayeredArchitecture rule = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String feature : MAY_USE.keySet()) {
            rule = rule.optionalLayer(feature).definedBy("io.sluice." + feature + "..");
        }
        for (var feature : MAY_USE.entrySet()) {
            rule = feature.getValue().isEmpty()
                    ? rule.whereLayer(feature.getKey()).mayNotAccessAnyLayer()
                    : rule.whereLayer(feature.getKey())
                            .mayOnlyAccessLayers(feature.getValue().toArray(String[]::new));
        }
        rule.ensureAllClassesAreContainedInArchitectureIgnoring("io.sluice")
                .check(new ClassFileImporter()
                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                        .importPackages("io.sluice"));
    }
}
