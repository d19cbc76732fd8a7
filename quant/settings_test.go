package quant

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// everySetting has no field at zero. Together they are not valid.
var everySetting = Settings{true, true, true, Stochastic, Bisection, 3, 1 << 60}

const everySettingJSON = `{"zero":true,"symmetric":true,"skip_non_finite":true,"objective":"stochastic",` +
	`"method":"bisection","threads":3,"memory_limit":1152921504606846976}`

func TestSettingsSurviveJSON(t *testing.T) {
	for text, settings := range map[string]Settings{
		`{}`:                     {},
		`{"zero":true}`:          {Zero: true},
		`{"symmetric":true}`:     {Symmetric: true},
		`{"objective":"median"}`: {Objective: Median},
		`{"method":"quadratic"}`: {Method: Quadratic},
		everySettingJSON:         everySetting,
	} {
		written, err := json.Marshal(settings)
		require.NoError(t, err)
		require.Equal(t, text, string(written))
		var read Settings
		require.NoError(t, json.Unmarshal(written, &read))
		require.Equal(t, settings, read)
	}
}

func TestAbsentSettingsStay(t *testing.T) {
	settings := everySetting
	for _, text := range []string{`null`, `{}`, `{"method":null}`} {
		require.NoError(t, json.Unmarshal([]byte(text), &settings))
		require.Equal(t, everySetting, settings)
	}
	require.NoError(t, json.Unmarshal([]byte(`{"zero":false,"objective":"mean","method":"pruned"}`), &settings))
	require.Equal(t, Settings{Symmetric: true, SkipNonFinite: true, Threads: 3, MemoryLimit: 1 << 60}, settings)
}

func TestBadSettingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"threads":1,"symmetry":true}`: `unknown field "symmetry"`,
		`{"threads":1,"method":"fast"}`: `method "fast" is not one of [pruned quadratic bisection]`,
		`{"objective":"mode"}`:          `objective "mode" is not one of [mean median stochastic]`,
		`{"method":2}`:                  "method",
		`{"objective":1}`:               "objective",
		`{"memory_limit":"1GB"}`:        "memory_limit",
		`[]`:                            "settings",
	} {
		settings := everySetting
		require.ErrorContains(t, json.Unmarshal([]byte(text), &settings), want)
		require.Equal(t, everySetting, settings)
	}
	for want, settings := range map[string]Settings{"Method(7)": {Method: 7}, "Objective(-1)": {Objective: -1}} {
		_, err := json.Marshal(settings)
		require.ErrorContains(t, err, want)
	}
}

func TestBareMethodStaysANumberInJSON(t *testing.T) {
	written, err := json.Marshal(Bisection)
	require.NoError(t, err)
	require.Equal(t, "2", string(written))
}

func TestEachSettingIsItsOption(t *testing.T) {
	require.Empty(t, Settings{}.Options())
	for settings, want := range map[Settings]Option{
		{Zero: true}:          WithZero(),
		{Symmetric: true}:     WithSymmetry(),
		{SkipNonFinite: true}: WithSkipNonFinite(),
		{Objective: Median}:   WithObjective(Median),
		{Method: Quadratic}:   WithMethod(Quadratic),
		{Threads: 3}:          WithThreads(3),
		{MemoryLimit: 1000}:   WithMemoryLimit(1000),
	} {
		require.Equal(t, []Option{want}, settings.Options())
	}
}

func TestValidateAgreesWithFit(t *testing.T) {
	x := []float64{-4, 0.5, 1, 5, 6, 20}
	for settings, want := range map[Settings]string{
		{}:                                     "",
		{Zero: true, Symmetric: true}:          "",
		{Objective: Stochastic}:                "",
		{Threads: -1, MemoryLimit: -1}:         "",
		{Threads: math.MaxInt}:                 "",
		{Method: 7}:                            "unknown Method(7)",
		{Objective: 9}:                         "unknown Objective(9)",
		{Objective: Median, Zero: true}:        "no level at zero",
		{Objective: Median, Symmetric: true}:   "no symmetry",
		{Objective: Median, Method: Quadratic}: "no other method",
	} {
		_, err := Fit(x, 5, settings.Options()...)
		require.Equal(t, err, settings.Validate())
		if want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
		}
	}
}

func TestNamesParse(t *testing.T) {
	for _, method := range []Method{Pruned, Quadratic, Bisection} {
		parsed, err := ParseMethod(method.String())
		require.NoError(t, err)
		require.Equal(t, method, parsed)
	}
	for _, objective := range objectives {
		parsed, err := ParseObjective(objective.String())
		require.NoError(t, err)
		require.Equal(t, objective, parsed)
	}
	_, err := ParseMethod("")
	require.EqualError(t, err, `method "" is not one of [pruned quadratic bisection]`)
	_, err = ParseObjective("Mean")
	require.EqualError(t, err, `objective "Mean" is not one of [mean median stochastic]`)
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{everySettingJSON, `{}`, `{"objective":"median","threads":-1}`, `{"method":1}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var settings, again Settings
		if json.Unmarshal(data, &settings) != nil {
			require.Zero(t, settings)
			return
		}
		written, err := json.Marshal(settings)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(written, &again))
		require.Equal(t, settings, again)

		_, err = Fit([]float64{-4, 0.5, 1, 5, 6, 20}, 5, settings.Options()...)
		if err != nil && settings.Validate() == nil {
			require.ErrorIs(t, err, ErrMemoryLimit)
		} else {
			require.Equal(t, settings.Validate(), err)
		}
	})
}
