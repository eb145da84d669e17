import { Chat } from "./chat.js";
import { ignoreDoubleClicks } from "./dom.js";

ignoreDoubleClicks(document.body);
new Chat(document.querySelector(".chat"));
