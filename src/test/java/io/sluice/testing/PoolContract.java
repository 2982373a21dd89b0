package io.sluice.testing;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests that run on both stores, each with a pool of its own. */
@ParameterizedClass
@EnumSource(StoreKind.class)
public abstract class PoolContract {
    @Parameter
    StoreKind kind;

    public Server server;
    public Api api;
    public TestPool pool;

    @BeforeEach
    void openPool() {
        server = Server.shared(kind);
        api = server.api();
        pool = new TestPool(api);
    }

    @AfterEach
    void closePool() {
        pool.close();
    }
}
