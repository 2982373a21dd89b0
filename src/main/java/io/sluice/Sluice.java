package io.sluice;

import io.sluice.store.BackupCommands;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.scheduling.annotation.EnableScheduling;

@SpringBootApplication(proxyBeanMethods = false)
@ConfigurationPropertiesScan
@EnableScheduling
public class Sluice {
    public static void main(String[] args) {
        ExitOnOutOfMemory.enable();
        if (BackupCommands.isCommand(args)) {
            BackupCommands.run(args);
        } else {
            SpringApplication.run(Sluice.class, args);
        }
    }
}
