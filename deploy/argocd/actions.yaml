# The actions of a RadiusRelease and a RadiusCredential.
discovery.lua: |
  local suspended = obj.spec ~= nil and obj.spec.suspend == true
  return {
    reconcile = { disabled = suspended, iconClass = "fa fa-fw fa-redo" },
    suspend = { disabled = suspended, iconClass = "fa fa-fw fa-pause" },
    resume = { disabled = not suspended, iconClass = "fa fa-fw fa-play" },
  }
definitions:
  - name: reconcile
    action.lua: |
      local os = require("os")
      obj.metadata.annotations = obj.metadata.annotations or {}
      obj.metadata.annotations["reconcile.fluxcd.io/requestedAt"] = os.date("!%Y-%m-%dT%H:%M:%SZ")
      return obj
  - name: suspend
    action.lua: |
      obj.spec.suspend = true
      return obj
  - name: resume
    action.lua: |
      obj.spec.suspend = nil
      return obj
