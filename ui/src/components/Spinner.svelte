<script lang="ts"></script>

<span aria-hidden="true"></span>

<style>
  span {
    flex: none;
    width: 14px;
    height: 14px;
    border: 1.5px solid;
    border-right-color: transparent;
    border-radius: 50%;
    animation: spin 0.8s linear infinite;
  }
  @keyframes spin {
    to {
      transform: rotate(1turn);
    }
  }
</style>
