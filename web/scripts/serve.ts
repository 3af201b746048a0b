// Serves the built site until it is interrupted. PORT chooses the port.
import { startServer } from "./server";

const { url } = await startServer(Number(process.env.PORT ?? 8000));
console.log(`The playground is at ${url}`);
