-- The health of a RadiusRelease, a RadiusCredential or a RadiusPolicy. Argo CD gives a script no string library.
local metadata, spec, status = obj.metadata, obj.spec or {}, obj.status or {}
local annotations = metadata.annotations or {}

-- A sync waits in a wave until each object is Healthy or Degraded, and takes no other commit meanwhile.
-- So a wait that outlasts this time is Degraded, as a Deployment is after its progress deadline.
local PATIENCE_SECONDS = 300

local function isOverdue(since)
  since = since or metadata.creationTimestamp
  for _, write in ipairs(metadata.managedFields or {}) do
    if write.subresource == nil and write.time ~= nil and (since == nil or write.time > since) then
      since = write.time
    end
  end
  -- Argo CD formats a given time in its own zone, so the clock in UTC is first read as if it were local.
  local os = require("os")
  return since ~= nil and since < os.date("%Y-%m-%dT%H:%M:%SZ", os.time(os.date("!*t")) - PATIENCE_SECONDS)
end

-- A pause was asked for, so it is Degraded only where a wave shows that a sync is waiting for it.
local function wait(state, message, since)
  local holdsSync = state == "Progressing" or annotations["argocd.argoproj.io/sync-wave"] ~= nil
  if holdsSync and isOverdue(since) then
    return { status = "Degraded", message = "Has waited for over " .. PATIENCE_SECONDS .. " s. " .. message }
  end
  return { status = state, message = message }
end

local ready
for _, condition in ipairs(status.conditions or {}) do
  if condition.type == "Ready" then
    ready = condition
  end
end

if spec.suspend then
  return wait("Suspended", "Reconciliation is suspended")
end
-- A bundle pins its digest in the spec, so a status of an earlier revision is one of an earlier generation.
if ready == nil or ready.observedGeneration ~= metadata.generation then
  return wait("Progressing", "Waiting for the controller to see this revision")
end
-- The release's own timeout ends its work.
if ready.status ~= "True" and ready.status ~= "False" then
  return { status = "Progressing", message = ready.message }
end
local requestedAt = annotations["reconcile.fluxcd.io/requestedAt"]
if obj.kind ~= "RadiusPolicy" and requestedAt ~= nil and requestedAt ~= status.lastHandledReconcileAt then
  return wait("Progressing", "Waiting for the requested reconcile")
end

if ready.status == "True" then
  -- A release that is held at an earlier version does not run what the Application shows.
  return { status = spec.rollbackTo == nil and "Healthy" or "Degraded", message = ready.message }
end

-- These wait for something else. Degraded would fail a sync that is about to bring it.
-- `make generate` writes this table from api/reasons.ts.
local waits = {
  RevisionSuperseded = "Progressing",
  ApprovalRequired = "Suspended",
  ArtifactFailed = "Progressing",
  DependencyNotReady = "Progressing",
  Frozen = "Suspended",
  OperationInProgress = "Progressing",
}
local message = ready.reason .. ": " .. ready.message
if waits[ready.reason] == nil then
  return { status = "Degraded", message = message }
end
return wait(waits[ready.reason], message, ready.lastTransitionTime)
