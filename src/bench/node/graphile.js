// An application with graphile-worker inside it. Its arguments are the port to listen on and PostgreSQL's URL.
// Each line that it is sent is a number, a command and its arguments. It sends the number back when the command is done.
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { Logger, run } from "graphile-worker";
import pg from "pg";
import { call } from "./call.js";

const [port, connectionString] = process.argv.slice(2);
const batchOfJob = new Map();
const batches = new Map();
let database;
let runner;

const commands = {
  async open(_, slots, url) {
    database = new pg.Pool({ connectionString, max: 32 });
    database.on("error", fail).on("connect", watchCompletions);
    runner = await run({
      pgPool: database,
      noHandleSignals: true,
      logger: new Logger(() => (level, message) => level === "error" && fail(message)),
      taskList: {
        async call({ batch, item }, { job }) {
          batchOfJob.set(job.id, batches.get(batch));
          await call(url, item);
        },
      },
      preset: {
        worker: {
          concurrentJobs: Number(slots),
          // Its performance guide has 500 and 0, which were no quicker here.
          localQueue: { size: 2000 },
          completeJobBatchDelay: 5,
          failJobBatchDelay: 0,
        },
      },
    });
  },

  // The SQL function is quicker than addJobs, which reads every new job back.
  async run(batch, count) {
    const done = new Promise((finish) => batches.set(batch, { left: Number(count), finish }));
    const jobs = Array.from({ length: count }, (_, id) => ({
      identifier: "call",
      payload: { batch, item: { id, account: `A${id}`, amount: "12.50" } },
    }));
    await database.query({
      name: "submit",
      text: `SELECT count(*) FROM graphile_worker.add_jobs(
               (SELECT array_agg(job) FROM json_populate_recordset(NULL::graphile_worker.job_spec, $1) job))`,
      values: [JSON.stringify(jobs)],
    });
    await done;
    batches.delete(batch);
  },

  async close() {
    await runner.stop();
    await database.end();
  },
};

// With batching, the worker's own events come before a success is stored. So a job counts once its deletion has committed.
function watchCompletions(connection) {
  connection.on("error", fail);
  const query = connection.query.bind(connection);
  connection.query = (statement, ...rest) => {
    const result = query(statement, ...rest);
    if (statement.name?.startsWith("complete_job")) result.then(() => statement.values.flat().forEach(countAsDone));
    return result;
  };
}

function countAsDone(job) {
  const batch = batchOfJob.get(job);
  batchOfJob.delete(job);
  if (--batch.left === 0) batch.finish();
}

function fail(cause) {
  console.error(cause);
  process.exit(1);
}

createServer({ noDelay: true }, (socket) =>
  createInterface(socket).on("line", async (line) => {
    const [number, command, ...words] = line.split(" ");
    await commands[command](number, ...words);
    socket.write(`${number}\n`);
  }),
).listen(port, "127.0.0.1");
