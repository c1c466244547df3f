# From a failed Conductor execution to the body of POST /runs. See docs/how-to/adoption.md.

# Conductor marks a timeout FAILED too. Only a status that means "no" shows that a call did nothing.
def refused:
  (.reasonForIncompletion // "")
  | test("^Failed to invoke HTTP task due to: java.lang.Exception: 4(0[0-6]|1[0-7]|22|29) ");

def key:
  (.inputData.http_request.headers // .inputData.headers // {})
  | [to_entries[] | select((.key | ascii_downcase) == "idempotency-key") | .value | select(. != null) | tostring]
  | .[0];

def output: if .taskType == "HTTP" then .outputData.response.body else .outputData end;

def done: .status == "COMPLETED" and (.taskType != "HTTP" or .outputData.response.statusCode != 202);

# From all attempts of one task. Those that were not refused count as one only if they share a key.
def step:
  map(select(refused | not)) as $sent
  | ($sent | map(key) | unique) as $keys
  | (if ($keys | length) == 1 then $keys[0] else null end) as $key
  | if length == 0 then {state: "not_started"}
    elif ($sent | length) == 0 then {state: "failed_known"}
    elif ($sent[-1] | done) and (($sent | length) == 1 or $key != null)
    then {state: "done", key: $key, output: ($sent[-1] | output)}
    else {state: "unknown", key: $key}
    end;

# A name that the workflow does not have says nothing of its step. In a loop, names end in __1, __2 and so on.
.failed as $failed
| [$failed.workflowDefinition | .. | objects | .taskReferenceName] as $defined
| ($failed.tasks | map(select(.status != "SKIPPED"))) as $tasks
| {
    workflow: .workflow,
    key: $failed.workflowId,
    input: $failed.input,
    adopt: {
      source: "Conductor",
      link: (.console + "/execution/" + $failed.workflowId),
      reason: (($failed.reasonForIncompletion // "") | .[0:1000]),
      steps: [
        .steps | to_entries[] | .key as $reference
        | {name: .value, undo: {state: "not_started"}}
          + (if ($defined | map(select(. == $reference)) | length) == 0 then {state: "unknown"}
             else $tasks | map(select(.referenceTaskName + "__" | startswith($reference + "__"))) | step
             end)
      ]
    }
  }
