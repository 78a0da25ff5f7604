package consensus

// Error is Chia's name for the reason that a bundle is refused. Every error from this package
// wraps one: use errors.Is or errors.As.
type Error string

func (e Error) Error() string { return string(e) }

// The reasons.
const (
	ErrAnnouncement         Error = "ASSERT_ANNOUNCE_CONSUMED_FAILED"
	ErrBadSignature         Error = "BAD_AGGREGATE_SIGNATURE"
	ErrConcurrentPuzzle     Error = "ASSERT_CONCURRENT_PUZZLE_FAILED"
	ErrConcurrentSpend      Error = "ASSERT_CONCURRENT_SPEND_FAILED"
	ErrCostExceeded         Error = "BLOCK_COST_EXCEEDS_MAX"
	ErrDoubleSpend          Error = "DOUBLE_SPEND"
	ErrDuplicateOutput      Error = "DUPLICATE_OUTPUT"
	ErrEphemeralLock        Error = "EPHEMERAL_RELATIVE_CONDITION"
	ErrFeeTooLarge          Error = "INVALID_BLOCK_FEE_AMOUNT"
	ErrInvalidCondition     Error = "INVALID_CONDITION"
	ErrMessageMode          Error = "INVALID_MESSAGE_MODE"
	ErrMinting              Error = "MINTING_COIN"
	ErrNegativeAmount       Error = "COIN_AMOUNT_NEGATIVE"
	ErrAmountTooLarge       Error = "COIN_AMOUNT_EXCEEDS_MAXIMUM"
	ErrNotEphemeral         Error = "ASSERT_EPHEMERAL_FAILED"
	ErrReserveFee           Error = "RESERVE_FEE_CONDITION_FAILED"
	ErrRuntime              Error = "GENERATOR_RUNTIME_ERROR"
	ErrTooManyAnnouncements Error = "TOO_MANY_ANNOUNCEMENTS"
	ErrTooManySpends        Error = "TOO_MANY_SPENDS"
	ErrUnknownCoin          Error = "UNKNOWN_UNSPENT"
	ErrUnmatchedMessage     Error = "MESSAGE_NOT_SENT_OR_RECEIVED"
	ErrWrongPuzzleHash      Error = "WRONG_PUZZLE_HASH"

	ErrMyAmount       Error = "ASSERT_MY_AMOUNT_FAILED"
	ErrMyBirthHeight  Error = "ASSERT_MY_BIRTH_HEIGHT_FAILED"
	ErrMyBirthSeconds Error = "ASSERT_MY_BIRTH_SECONDS_FAILED"
	ErrMyCoinID       Error = "ASSERT_MY_COIN_ID_FAILED"
	ErrMyParentID     Error = "ASSERT_MY_PARENT_ID_FAILED"
	ErrMyPuzzleHash   Error = "ASSERT_MY_PUZZLEHASH_FAILED"

	ErrHeightAbsolute        Error = "ASSERT_HEIGHT_ABSOLUTE_FAILED"
	ErrHeightRelative        Error = "ASSERT_HEIGHT_RELATIVE_FAILED"
	ErrSecondsAbsolute       Error = "ASSERT_SECONDS_ABSOLUTE_FAILED"
	ErrSecondsRelative       Error = "ASSERT_SECONDS_RELATIVE_FAILED"
	ErrBeforeHeightAbsolute  Error = "ASSERT_BEFORE_HEIGHT_ABSOLUTE_FAILED"
	ErrBeforeHeightRelative  Error = "ASSERT_BEFORE_HEIGHT_RELATIVE_FAILED"
	ErrBeforeSecondsAbsolute Error = "ASSERT_BEFORE_SECONDS_ABSOLUTE_FAILED"
	ErrBeforeSecondsRelative Error = "ASSERT_BEFORE_SECONDS_RELATIVE_FAILED"

	ErrImpossibleHeightAbsolute  Error = "IMPOSSIBLE_HEIGHT_ABSOLUTE_CONSTRAINTS"
	ErrImpossibleHeightRelative  Error = "IMPOSSIBLE_HEIGHT_RELATIVE_CONSTRAINTS"
	ErrImpossibleSecondsAbsolute Error = "IMPOSSIBLE_SECONDS_ABSOLUTE_CONSTRAINTS"
	ErrImpossibleSecondsRelative Error = "IMPOSSIBLE_SECONDS_RELATIVE_CONSTRAINTS"
)
