const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;

/** Every bound in the system. `docs/limits.md` explains the ones that a user can meet. */
export const LIMITS = frozen({
  request: {
    bodyBytes: 3 * MIB,
    nestingDepth: 100,
    /** In one body, with YAML's aliases expanded. It bounds the memory that decoding takes. */
    values: 250_000,
    yamlTokens: 200_000,
    yamlAliases: 1000,
    fieldManagerChars: 128,
    patchOperations: 10_000,
    /** Items of one list in a strategic patch that share a merge key. */
    patchKeyRepeats: 8,
    /** Label and field selector together. These keep a watch's filter within the 16 KiB of a socket's attachment. */
    selectorChars: 4 * KIB,
    selectorTerms: 100,
    pathSegmentChars: 320,
    collectionDeletes: 900,
    /** A collection's deletion answers with the objects, up to this size. */
    collectionAnswerBytes: 4 * MIB,
    /** What a byte of a body reserves. It is held as bytes, as text and decoded, and copied to another object and back. */
    bodyWeight: 6,
    /** Writes that the Catalog runs back to back, in one turn of its event loop. */
    writesPerTurn: 24,
    warnings: 32,
    warningChars: 512,
    /** Warnings are left whole while all of them together are no longer than this. */
    wholeWarningsChars: 4 * KIB,
    reportedFieldErrors: 100,
  },
  /** What the requests of one isolate may hold at once. Text can take two bytes a character, and Cloudflare gives 128 MB. */
  memory: {
    totalBytes: 24 * MIB,
    /** A reservation up to this size is small. Larger ones queue, and together get at most `largeTotalBytes`. */
    smallBytes: 128 * KIB,
    largeTotalBytes: 16 * MIB,
    /** A request that has found no room by then gets 429. */
    waitMs: 15 * SECOND_MS,
    /** How long the reservation of a cancelled request still counts. */
    leaseMs: 4 * SECOND_MS,
    /** A client that moves no bytes for so long is dropped. */
    stalledMs: MINUTE_MS,
    stalledWhileContendedMs: 5 * SECOND_MS,
  },
  object: {
    /** Below the 2 MB of a Durable Object's row, with room for encryption. */
    bytes: 1.5 * MIB,
    annotationBytes: 256 * KIB,
    dataBytes: MIB,
    replicas: 50_000,
    owners: 256,
    /** An owner's name and uid together, as JSON. They become part of a Durable Object's name. */
    ownerIdentityBytes: 512,
    /** Cloudflare tells a Durable Object its own name only up to this length. */
    addressBytes: KIB,
    generatedNameTries: 8,
    updateManagers: 10,
    gracePeriodSeconds: 100 * 365 * 24 * 3600,
  },
  clusters: {
    clearedPerPage: 100,
  },
  previews: {
    count: 50,
    /** It shares a host's first label with a Worker's name. */
    nameChars: 40,
    defaultTtlMs: 24 * 60 * MINUTE_MS,
    minTtlMs: SECOND_MS,
    maxTtlMs: 30 * 24 * 60 * MINUTE_MS,
  },
  hostReservations: {
    count: 200,
    /** How many Ingresses a new reservation is checked against, for its warning. */
    ingressesChecked: 2000,
  },
  policies: {
    /** How many Pods are checked against a namespace's new Pod Security level, for its Warnings. */
    checkedPods: 1000,
    /** ValidatingAdmissionPolicyBindings in one cluster. */
    bindings: 500,
    paramsPerBinding: 100,
  },
  /** Building indexes and repeating wakes, in the Catalog's background. Each page is one transaction. */
  catchUp: {
    pageRows: 2000,
    pageBytes: 16 * MIB,
    pagesPerAlarm: 10,
    retry: { firstMs: SECOND_MS, maxMs: 5 * MINUTE_MS },
  },
  cel: {
    /** Kubernetes' limits on cost, for one expression and for all that judge one write. An operation costs about 1. */
    expressionCost: 1_000_000,
    writeCost: 10_000_000,
    expressionChars: 100_000,
    expressionNodes: 10_000,
    expressionDepth: 500,
    messageChars: 5 * KIB,
    /** What each isolate keeps compiled. */
    compiledExpressions: 2000,
    compiledBytes: 4 * MIB,
    compiledPatterns: 100,
    compiledPatternInstructions: 20_000,
  },
  definitions: {
    /** How many each isolate keeps compiled, and their size as JSON. Compiled, they take several times that. */
    compiled: 256,
    compiledBytes: 3 * MIB,
    /** Checking one object against its schema. */
    validationSteps: 2_000_000,
    /** Objects read at a time when a definition is deleted. */
    cleanupPageObjects: 8,
  },
  hosted: {
    children: 100,
    /** Objects woken by one write, after a change of code. */
    resyncObjects: 250,
    /** Runs in a row that may each want other children. */
    changesOfMind: 10,
    lookAgainSeconds: 365 * 24 * 3600,
    retry: { firstMs: SECOND_MS, maxMs: 5 * MINUTE_MS },
  },
  /** What a Catalog remembers of where labelled objects are. Past these, a selector reads its whole namespace. */
  labelSpans: { total: 20_000, valuesPerLabel: 10_000, objectsPerNamespace: 200_000, labelsPerSelector: 3 },
  /** The sums that a Catalog remembers, as for quotas. A collection is one kind in one namespace. */
  totals: { collections: 1024, measuresPerCollection: 32 },
  readCache: {
    objects: 64,
    objectBytes: 64 * KIB,
    textBytes: 8 * KIB,
    allTextBytes: MIB,
    definitions: 4,
  },
  list: {
    pageItems: 500,
    /** More than the largest object. */
    pageBytes: 2 * MIB,
    scannedRowsPerPage: 20_000,
    scannedBytesPerPage: 16 * MIB,
  },
  watch: {
    messageBytes: MIB,
    /** Past this the Worker stops taking changes for a slow client, and picks up from the log once it has caught up. */
    backlogBytes: 4 * MIB,
    /** A socket does not say when it has sent a message, so the Catalog counts one as in memory for this long. */
    sendingMs: 100,
    /** A request may make only so many calls. The stream then ends cleanly, and the client resumes. */
    calls: 900,
    heartbeatMs: 20 * SECOND_MS,
    bookmarkMs: MINUTE_MS,
    /** Long, because `kubectl get -w` does not reconnect. */
    defaultTimeoutMs: 24 * 60 * MINUTE_MS,
  },
  /** The bounds that `createWorker` and `SimulatedCluster` can be given others for. */
  cluster: {
    logChanges: 20_000,
    logBytes: 256 * MIB,
    /** The log is cut back once it is this many changes too long. */
    compactionChanges: 1000,
    /** The Catalog rewrites about this much with each transaction. See `RowBuffer`. */
    rowBufferBytes: 16 * KIB,
    cachedTexts: 1024,
    watchers: 2000,
    eventOutbox: 10_000,
  },
  admission: {
    /** Times that a write may be sent again with more replies. */
    rounds: 32,
    /** Of one batch's writes, so many may wait for calls. The rest are left to the next batch. */
    waitingWrites: 16,
    /** So many of a Service's Pods are read to tell what stands behind a webhook. */
    backendPods: 20,
    /** A conversion webhook is sent about this much of a list at once, so that its reply fits `callReplyBytes`. */
    conversionBytes: MIB / 4,
    conversionTimeoutSeconds: 30,
  },
  reconcile: {
    /** What one observation may read. Past it the run fails, and says so. */
    observedObjects: 5000,
    observedBytes: 24 * MIB,
    observedNames: 100_000,
    writesPerPlan: 500,
    /** A plan's writes travel in one call. */
    planBytes: 10 * MIB,
    /** Each is a call. */
    remoteWritesPerPlan: 100,
    /** A controller that only changes its memory waits this much longer with each run, up to a second. */
    memoryOnlyPauseMs: 5,
    unsavedCounts: 10,
    /** A write that is refused this often, for the same cause, is no race, and gets a Warning event. */
    failuresBeforeWarning: 4,
    callsPerRun: 4,
    callTimeoutMs: 15 * SECOND_MS,
    /** The most that a call may ask for with `timeoutMs`: a webhook's longest timeout. */
    longestCallMs: 30 * SECOND_MS,
    callReplyBytes: MIB,
    codeCpuMs: SECOND_MS,
    turnTimeoutMs: 20 * SECOND_MS,
    retry: { firstMs: 10, maxMs: 5 * MINUTE_MS },
  },
  alarms: {
    /** The Free plan allows 1,000 in one invocation. Past this a handler starts nothing new, and sets the next alarm. */
    calls: 500,
    /** Past this, even the run under way leaves its writes to the next alarm. */
    maxCalls: 700,
    durationMs: MINUTE_MS,
    /** Jobs that the Catalog runs itself never wait, so it lets requests in after so many jobs, or so many changes. */
    jobsPerTurn: 32,
    changesPerTurn: 32,
    /** A busy handler waits this long for more work, which costs less than setting and firing another alarm. */
    lingerMs: 500,
    maxLingerMs: 5 * SECOND_MS,
  },
  hints: {
    /** What an observation that nobody asked for may read. */
    bytes: 256 * KIB,
    maxAgeMs: 5 * SECOND_MS,
    /** Cloudflare takes an object out of memory once it has been idle for this long. */
    awakeMs: 10 * SECOND_MS,
    /** An isolate remembers a recent revision of so many clusters. */
    clusters: 256,
  },
  wakes: {
    atOnce: 16,
    pacedAddresses: 4096,
    /** After so many recent changes, an object's wakes wait for a pause in them, or for the spacing. */
    burst: 8,
    minPauseMs: 25,
    /** In a long burst, a gap shorter than this share of the spacing is a hiccup, and not its end. */
    pauseShare: 1 / 32,
    spacingPerChangeMs: 4,
    maxSpacingMs: 2 * SECOND_MS,
    rateHalfLifeMs: 250,
    retry: { firstMs: 50, maxMs: MINUTE_MS },
  },
  events: {
    bytes: 32 * KIB,
    rowsPerFlush: 500,
    bytesPerFlush: 512 * KIB,
    timeoutMs: 5 * SECOND_MS,
    /** The Free plan allows 50 D1 queries in one invocation. */
    flushesPerAlarm: 20,
    flushDelayMs: 50,
    timeToLiveMs: 60 * MINUTE_MS,
    messageChars: KIB,
    similarBeforeCombining: 9,
    similarWindowMs: 10 * MINUTE_MS,
    rememberedSeries: 4096,
    retry: { firstMs: 250, maxMs: MINUTE_MS },
  },
  replicaSet: {
    /** Pods read beyond those to delete, among which crowded nodes and age are weighed. */
    spareCandidates: 100,
    failedPodsKept: 3,
    /** A Pod that ends sooner than this after its creation failed "at once". */
    quickFailureMs: MINUTE_MS,
    replacementBackoff: { firstMs: SECOND_MS, maxMs: 5 * MINUTE_MS },
  },
  jobs: {
    /** Kubernetes' wait before it replaces a failed Pod. */
    backoff: { firstMs: 10 * SECOND_MS, maxMs: 10 * MINUTE_MS },
    /** While some of a Job's Pods still run, those that have finished wait this long to be counted together. */
    countingDelayMs: 250,
    /** A longer deadline counts as this, so that it is a time that an alarm can have. */
    longestWaitSeconds: 100 * 365 * 24 * 3600,
    /** In a CronJob's status. */
    listedActiveJobs: 1000,
    /** Each Job lives in a Durable Object of its own, so each deletion is a call. */
    deletionsPerRun: 25,
  },
  statefulSet: {
    /** Pods and claims are counted by pages of ordinals, so that a run reads only the pages that it acts on. */
    ordinalsPerPage: 32,
  },
  rollout: {
    revisionHistoryChars: 2000,
    /** How many of its latest empty sets a deployment reads in each run. */
    latestSets: 3,
    expiredSetsPerRun: 25,
    /** A set whose template was edited is recognised by its hash, for this many collision counts. */
    recognisedCollisions: 5,
    explainedObjects: 10,
  },
  canary: {
    maxSteps: 20,
    maxStepMs: 7 * 24 * 60 * MINUTE_MS,
    /** From a weight of 0 to the rollback. It must be at least `workerPods.staleRouteMs`. */
    retreatMs: 3 * SECOND_MS,
    /** How long after an ordinary rollout its revision is still compared with the one before. */
    watchMs: MINUTE_MS,
    /** Of each revision's containers, the least healthy Pods are judged. */
    judgedPods: 100,
    /** A candidate's Pod is failing after this many restarts, or once it has stopped being ready for this long. */
    failingRestarts: 2,
    failingUnreadyMs: 30 * SECOND_MS,
  },
  volumes: {
    /** Claims that one run of the binder serves, and objects that one change to a claim or a volume wakes. */
    claimsPerRun: 100,
    /** The scheduler leaves further Pods to its next run. One Pod may have this many claims. */
    claimsPerSchedulingRun: 500,
  },
  nodes: {
    leaseGraceMs: 50 * SECOND_MS,
    podsPerSchedulingRun: 250,
    /** Nodes that the scheduler weighs beyond one for each Pod of a run. */
    spareCandidates: 20,
    /** Of the Nodes in one state, how many a run of the node monitor can change. */
    nodesPerMonitorRun: 250,
    podsPerNodeRun: 1000,
    unknownNodeGraceMs: 40 * SECOND_MS,
    outageMs: 10 * SECOND_MS,
  },
  relayCertificate: {
    /** Short, since a certificate cannot be revoked with the node token that got it. */
    lifeMs: 24 * 60 * MINUTE_MS,
    /** How far a machine's clock may be behind. */
    clockSkewMs: 60 * MINUTE_MS,
  },
  endpoints: {
    /** These two are Kubernetes' numbers. */
    podsPerSlice: 100,
    addresses: 1000,
    /** Of a Service that has many Pods and no slices yet, one run reads so many. */
    podsPerRun: 500,
    /** An Endpoints is rewritten whole, so changes to it are gathered this long for each full slice that it holds. */
    gatherMsPerSlice: 500,
  },
  autoscaler: {
    /** The least time between two changes to one target, as in Kubernetes. */
    rescaleIntervalMs: 15 * SECOND_MS,
    /** How often it asks the kubelets, if it follows CPU or memory, and how often while none of them answers. */
    sampleIntervalMs: 15 * SECOND_MS,
    sampleRetryMs: MINUTE_MS,
    /** It goes by new figures only if they differ by more than this share. */
    reportedUsageChange: 0.03,
  },
  /** CPU and memory, as kubelets report them. */
  usage: {
    /** A kubelet takes its figures about this often, and its CPU rate is between the last two. */
    windowMs: 10 * SECOND_MS,
    /** Each is a call, and an alarm may have made 700 of its 1,000 already. */
    nodesPerRequest: 250,
    /** Cloudflare lets a request wait for six connections at once. */
    nodesAtOnce: 6,
    /** No node is asked after the first, so with the second a request ends within a controller's `callTimeoutMs`. */
    requestTimeoutMs: 9 * SECOND_MS,
    nodeTimeoutMs: 5 * SECOND_MS,
    /** A kubelet indents its summary, so a Pod takes a few KiB of it. */
    summaryBytes: 2 * MIB,
    warnings: 10,
  },
  metering: {
    /** How long an isolate gathers a batch. The slowest is within the 30 s that a request may stay behind. */
    intervalMs: { fastest: 250, comparing: SECOND_MS, usual: 5 * SECOND_MS, slowest: 20 * SECOND_MS },
    /** A batch that is this late is sent by the next request. */
    overdueMs: SECOND_MS,
    workloadsPerIsolate: 1000,
    /** The controllers of container Pods that one look for meters follows to their workloads. */
    containerOwners: 2000,
    /** Of one workload, the revisions that an isolate remembers, and that its meter keeps totals for. */
    revisions: 16,
    /** The start of a comparison, when a bad revision shows soonest. */
    fastestForMs: 30 * SECOND_MS,
    /** A meter slows its isolates down to keep to this. A Durable Object takes about 1,000 calls a second. */
    batchesPerSecond: 200,
    rememberedBatches: 1000,
    /** A Durable Object that is idle for so long is evicted, so the next request may have to load the code again. */
    coldAfterMs: 10 * SECOND_MS,
    /** Below the usual interval, so that a meter with one isolate needs no timer, which would keep it awake. */
    saveIntervalMs: 4 * SECOND_MS,
    history: {
      fine: { widthMs: 10 * SECOND_MS, keptMs: 30 * MINUTE_MS },
      coarse: { widthMs: 5 * MINUTE_MS, keptMs: 24 * 60 * MINUTE_MS },
    },
    /** The fine buckets that stand for the stable revision once it has no Pods. */
    pastBuckets: 30,
    steps: 32,
    rateWindowSeconds: 20,
    /** A workload's health is judged by the requests of this long. It is above the slowest interval. */
    recentSeconds: 30,
    /** An autoscaler hears of a new rate only if it differs by more than this share. */
    reportedRateChange: 0.03,
    metersPerScrape: 200,
    readTimeoutMs: 5 * SECOND_MS,
  },
  machineSet: {
    /** Each Machine lives in a Durable Object of its own, so each write is a call. */
    writesPerRun: 25,
  },
  webhookMachines: {
    retry: { firstMs: SECOND_MS, maxMs: 5 * MINUTE_MS },
    poll: { firstMs: SECOND_MS, maxMs: 15 * SECOND_MS },
    clockSkewMs: 5 * SECOND_MS,
    messageChars: 300,
    addresses: 32,
  },
  assets: {
    /** These four are Cloudflare's. */
    staticRedirects: 2000,
    dynamicRedirects: 100,
    headerRules: 100,
    ruleLineChars: 2000,
    /** `run_worker_first`, as wrangler limits it. */
    workerFirstRoutes: 100,
    workerFirstRouteChars: 100,
    headerLines: 5000,
    ruleWildcards: 32,
    /** The parsed rules that an isolate keeps. Those of any one image fit. */
    cache: { entries: 1000, bytes: 6 * MIB },
    /** What the rules may make of a request, once their placeholders are filled in. */
    locationChars: 32 * KIB,
    headerChars: 128 * KIB,
    /** How many folders deep a `404.html` is looked for. */
    notFoundPageDepth: 64,
  },
  images: {
    /** The modules of one image together. */
    codeBytes: 16 * MIB,
    modules: 2000,
    /** The source maps of one image together. */
    sourceMapBytes: 64 * MIB,
    /** A larger map is stored, but stack traces do not go through it. */
    usedSourceMapBytes: 8 * MIB,
    assets: 10_000,
    assetBytes: 25 * MIB,
    manifestBytes: 3 * MIB,
    /** A blob is sent, stored and read in chunks of this size. It is part of the protocol and of what is stored. */
    chunkBytes: 512 * KIB,
    chunksPerRequest: 1000,
    /** A namespace's images share one Durable Object, which holds 10 GB. A blob that they share counts once. */
    namespace: { bytes: 4096 * MIB, blobs: 100_000, images: 1000 },
    /** How long an image stays that nothing names, and how long an upload that was not finished. */
    unusedMs: 7 * 24 * 60 * MINUTE_MS,
    unfinishedMs: 6 * 60 * MINUTE_MS,
    /** What each isolate keeps of what it has read. */
    cache: {
      blobBytes: 8 * MIB,
      largestBlobBytes: 512 * KIB,
      /** Two of the largest, as in a rollout or a canary. */
      manifestBytes: 6 * MIB,
      sourceMapBytes: 8 * MIB,
      entries: 4000,
    },
  },
  durableObjects: {
    /** How long an object that is to move to new code waits for its calls in flight. */
    drainMs: 3 * SECOND_MS,
    /** As on Cloudflare. */
    alarmRetries: 6,
    alarmRetry: { firstMs: 2 * SECOND_MS, maxMs: 64 * SECOND_MS },
    /** A directory's calls to its objects, when it moves, erases or saves them. */
    callsAtOnce: 25,
    callsPerRun: 500,
    /** A page of a backup ends with the part that takes it past this. */
    backupPageBytes: 512 * KIB,
    logPodsRead: 16,
    logPodsCached: 1000,
  },
  backup: {
    /** One page of what an actor holds. As base64 it still fits in a request. */
    dataPageBytes: 2 * MIB,
  },
  workerPods: {
    capacity: 110,
    logLines: 1000,
    logLineChars: 4 * KIB,
    consoleCalls: { burst: 2000, perSecond: 500 },
    storedLines: { burst: 4000, perSecond: 1000 },
    restartBackoff: { firstMs: 10 * SECOND_MS, maxMs: 5 * MINUTE_MS },
    routeCacheMs: SECOND_MS,
    /** The oldest routing table that serves a request while it is renewed. */
    staleRouteMs: 3 * SECOND_MS,
    cachedRoutes: 1000,
    cachedAnswerBytes: 4 * MIB,
    servicesPerTable: 16,
    /** Of a Service's container Pods, those in one routing table. */
    containerPodsPerService: 64,
    cachedProgramBytes: 8 * MIB,
    /** How long the code of a stopped Pod goes on serving at the edge. It is below the 30 s that `waitUntil` allows. */
    edgeDrainMs: 25 * SECOND_MS,
    /** How long both revisions' assets are served after a canary has ended. */
    shiftedAssetsMs: 60 * MINUTE_MS,
    environmentChars: MIB,
    /** A Pod that runs to completion does so within one alarm, which Cloudflare ends after 15 minutes. */
    taskMs: 14 * MINUTE_MS,
    probeTimeoutMs: 30 * SECOND_MS,
    reservationMs: 10 * SECOND_MS,
    logFollowers: 32,
    bufferedBodyBytes: 64 * KIB,
    podsTriedPerRequest: 16,
    ingressesPerHost: 500,
    unsentEvents: 16,
  },
  tunnel: {
    /** Open at once to one node: to its Pods, for logs, and for all else that its kubelet serves. */
    streams: { pods: 512, logs: 64, kubelet: 128 },
    /** What one side of a stream may send ahead of the other's reading. It is small work for the memory budget. */
    windowBytes: 128 * KIB,
    frameBytes: 32 * KIB - 128,
    /** Credit is given once this much has been read. */
    creditBytes: 16 * KIB,
    /** What may wait in a node's actor, of all streams together, for the link to carry it. */
    linkBacklogBytes: 16 * MIB,
    /** Sending to a client's or a Pod's WebSocket waits while that holds more than this. */
    unsentBytes: 64 * KIB,
    /** A request's or a response's path and headers. */
    headBytes: 128 * KIB,
    messageBytes: MIB,
    /** What a client's WebSocket may send ahead of its stream's credit. */
    backlogBytes: 4 * MIB,
    reasonChars: 500,
    connectMs: 5 * SECOND_MS,
    /** How long the Worker waits to hear that the agent has connected to a target. */
    acceptMs: 15 * SECOND_MS,
    /** How long a request waits for an agent whose link was ended by a deploy. */
    reconnectMs: 5 * SECOND_MS,
    heartbeatMs: 15 * SECOND_MS,
    /** Either side gives up a link on which it has heard nothing for this long. */
    silenceMs: 50 * SECOND_MS,
    retry: { firstMs: 250, maxMs: 10 * SECOND_MS },
    /** How long an agent trusts its kubelet's list of Pods. */
    knownPodsMs: 2 * SECOND_MS,
  },
  /** exec, attach and port-forward. */
  sessions: {
    /** A client's longer messages are cut into parts of this size. */
    messageBytes: 64 * KIB,
    /** Input that the Pod has yet to take is stored in rows of about this size. */
    rowBytes: 256 * KIB,
    /** Once so much is stored, the client is slowed down. At `spoolBytes` the session ends. */
    brakeBytes: 4 * MIB,
    spoolBytes: 2048 * MIB,
    /** Each pause lets one message in. kubectl's pings queue behind those, and it waits a minute for an answer. */
    maxPauseMs: 100,
    /** How long input may wait unread after its client has closed the socket. */
    lingerMs: MINUTE_MS,
    /** How often a session that has stored input looks whether it can delete it. */
    cleanupMs: MINUTE_MS,
    /** In the query of a port-forward. Each takes two of 256 channels. */
    ports: 128,
    /** Forwarded to a Worker Pod at once, in one session. */
    connections: 64,
    /** How long such a connection lasts after its client has ended its side. */
    halfOpenMs: 5 * SECOND_MS,
    httpHeadBytes: 32 * KIB,
    /** Of SPDY. It also bounds what a frame's headers can inflate to. */
    controlFrameBytes: KIB,
  },
  dataStores: {
    /** Times that a store's actor observes the cluster, for one call or alarm. */
    roundsToSettle: 6,
    /** A backup copies a store in one call, which must end within the 30 s of CPU that Cloudflare gives. */
    storeBytes: 256 * MIB,
    /** Copies of one store that backups may be reading. A further one ends the oldest. */
    snapshots: 3,
    /** A copy that no backup reads, and a value whose transfer broke off, are removed after this long. */
    abandonedMs: 15 * MINUTE_MS,
  },
  /** The first seven are KV's own. */
  kv: {
    keyBytes: 512,
    valueBytes: 25 * MIB,
    metadataBytes: KIB,
    keysPerRead: 100,
    keysPerList: 1000,
    minLifeSeconds: 60,
    minCacheSeconds: 30,
    chunkBytes: 512 * KIB,
    expiredPerAlarm: 1000,
    /** The least time between two alarms that remove expired keys. */
    sweepGapMs: MINUTE_MS,
  },
  d1: {
    /** The rows that one call returns. */
    resultBytes: 12 * MIB,
    /** The runtime does not say when it has sent a result, so one counts as in memory for this long. */
    sendingMs: 20,
  },
  bindings: {
    perPod: 128,
    nameChars: 256,
  },
  access: {
    checkedPermissions: 20_000,
    shownPermissions: 20,
    impersonatedGroups: 100,
    loggedPathChars: 256,
  },
  tokens: {
    defaultLifetimeSeconds: 3600,
    minLifetimeSeconds: 600,
    maxLifetimeSeconds: 365 * 24 * 3600,
  },
});

export type ClusterLimits = typeof LIMITS.cluster;

function frozen<Group extends object>(group: Group): Readonly<Group> {
  for (const value of Object.values(group)) if (typeof value === "object") frozen(value);
  return Object.freeze(group);
}
