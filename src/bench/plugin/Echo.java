import io.sluice.function.BatchFunction;
import io.sluice.function.Outcome;
import io.sluice.function.Reply;
import io.sluice.function.Task;
import tools.jackson.databind.JsonNode;

/** A plug-in that does no work of its own, so that the benchmark times only what Sluice adds. */
public class Echo implements BatchFunction {
    @Override
    public String type() {
        return "echo";
    }

    @Override
    public Task prepare(JsonNode settings) {
        return call -> new Outcome.Succeeded(Reply.of(call.item()));
    }
}
