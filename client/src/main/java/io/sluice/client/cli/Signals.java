package io.sluice.client.cli;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;

/** Takes signals in place of the JVM, which would exit. A signal that was ignored at start, as by nohup, stays so. */
final class Signals {
    /** Those that ask a program to stop. */
    static final List<String> STOPPING = List.of("INT", "TERM", "HUP");

    record Signal(String name, int number) {
        boolean asksToStop() {
            return STOPPING.contains(name);
        }
    }

    private Signals() {}

    /** Java itself can send only TERM and KILL. */
    static void send(Signal signal, Process process) throws IOException, InterruptedException {
        ProcessBuilder kill = new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal.name() + " " + process.pid());
        Helpers.despiteSignals(kill::start).waitFor();
    }

    /**
     * The handler runs on a new thread for each signal. The JDK's only class for this is reached by reflection, since
     * the compiler's warning about it cannot be turned off.
     */
    static void handle(List<String> names, Consumer<Signal> handler) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            for (String name : names) {
                try {
                    Object signal = signalType.getConstructor(String.class).newInstance(name);
                    int number = (int) signalType.getMethod("getNumber").invoke(signal);
                    InvocationHandler call = (proxy, method, arguments) -> {
                        handler.accept(new Signal(name, number));
                        return null;
                    };
                    Object proxy =
                            Proxy.newProxyInstance(Signals.class.getClassLoader(), new Class<?>[] {handlerType}, call);
                    signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, proxy);
                } catch (InvocationTargetException unavailable) {
                    // Windows has no such signal, or the JVM was told to leave signals alone.
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This Java lacks the module jdk.unsupported.", e);
        }
    }
}
